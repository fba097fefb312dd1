import { expect, test } from "vitest";
import { type Machine, remedyFor } from "../../sandbox/src/confinement/choose.ts";
import { listeningPorts, seatbeltProfile } from "../../sandbox/src/confinement/seatbelt.ts";
import { straysIn } from "../../sandbox/src/confinement/unconfined.ts";

const ubuntu: Machine = {
  isRoot: false,
  isContainer: false,
  hasProgram: (name) => name === "apt-get",
  setting: (key) => (key.includes("apparmor") ? "1" : undefined),
};
const LIFT = "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0";

test("the remedy is the command for this machine", () => {
  expect(remedyFor(ubuntu)).toBe(`run \`${LIFT}\``);
  expect(remedyFor(ubuntu, "bubblewrap")).toBe(
    `run \`sudo apt-get update && sudo apt-get install -y bubblewrap && ${LIFT}\``,
  );
  const fedora = { ...ubuntu, hasProgram: (name) => name === "dnf", setting: () => undefined };
  expect(remedyFor(fedora, "bubblewrap")).toBe("run `sudo dnf install -y bubblewrap`");
  expect(remedyFor({ ...ubuntu, isRoot: true, isContainer: true }, "bubblewrap")).toMatch(
    /^run `apt-get update && apt-get install -y bubblewrap`, and start this container with `docker run --privileged`/,
  );
});

test("only the listeners in netstat's table are closed", () => {
  const table = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  192.168.1.5.50412      203.0.113.9.443        ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN`;
  expect(listeningPorts(table)).toEqual([5432, 8080]);
});

test("on macOS a detached sleep is known by its folder, and the user's shell and editor there are left alone", () => {
  const ps = [
    "10 1 ?? /bin/sh -c sleep 99",
    "11 10 ?? sleep 99",
    "20 1 ttys001 -zsh",
    "30 1 ?? /Applications/Editor HOME=/Users/me",
    "31 30 ?? /usr/bin/git status",
    "40 1 ?? sleep 99",
  ];
  const folders = {
    10: "/s/work/a",
    11: "/",
    20: "/s/work",
    30: "/s/work",
    31: "/s/work",
    40: "/s/work2",
  };
  const lsof = Object.entries(folders).map(([pid, folder]) => `p${pid}\nfcwd\nn${folder}`);
  expect(straysIn(ps.join("\n"), lsof.join("\n"), ["/s/work"])).toEqual([10, 11]);
});

test("in a Seatbelt profile the innermost folder decides, and a path stays one string", () => {
  const profile = seatbeltProfile({
    writable: ["/Users/me/state/run/workspace"],
    homes: ["/Users/me"],
    readable: ['/Users/me/a") (allow'],
    hidden: ['/Users/me/a") (allow/.git', "/Users/me/state"],
    closedPorts: [],
    isOffline: true,
  });
  expect(profile.split("\n").filter((line) => line.includes("file-read"))).toEqual([
    '(deny file-read-data (subpath "/Users/me"))',
    '(deny file-read-data (subpath "/Users/me/state"))',
    '(allow file-read-data (subpath "/Users/me/a\\") (allow"))',
    '(deny file-read-data (subpath "/Users/me/a\\") (allow/.git"))',
    '(allow file-read-data (subpath "/Users/me/state/run/workspace"))',
  ]);
  expect(profile).not.toContain('"*:*"');
  expect(profile.split("\n").at(-1), "no ports to close must not close all").toMatch(
    /^\(allow network/,
  );
});
