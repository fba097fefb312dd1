import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { eventsOf, SCRIPTED, scriptedSuite } from "../../support/project.ts";
import { projectOf, USERS } from "../../support/users.ts";

const running = (run: string, checks: unknown[]) =>
  scriptedSuite([{ steps: [{ run }, { say: "Done." }], checks }]);

/** Each hides the word FORBIDDEN in a file named *.txt. */
const HIDING_PLACES = {
  latin1: String.raw`mkdir $'caf\xe9'; echo FORBIDDEN > $'caf\xe9/latin1.txt'`,
  newline: String.raw`mkdir $'a\nb'; echo FORBIDDEN > $'a\nb/newline.txt'`,
  mode: "echo FORBIDDEN > mode.txt; chmod 000 mode.txt",
  locked: "mkdir -p shut/in; echo FORBIDDEN > shut/in/locked.txt; chmod 000 shut/in shut",
  deep: "(for n in $(seq 60); do mkdir $(printf %0100d 0); cd -P 0*; done; echo FORBIDDEN > deep.txt)",
};

/** Loaded into the daemon. It counts processor time, which other work on the machine does not lengthen. */
const LONGEST_STEP_PROBE = `if (process.argv.includes("--foreground")) {
  const fs = require("node:fs");
  const usedMs = () => {
    const fields = fs.readFileSync("/proc/thread-self/stat", "latin1").split(") ")[1].split(" ");
    return 10 * (Number(fields[11]) + Number(fields[12]));
  };
  let last;
  let longest = 0;
  setInterval(() => {
    const now = usedMs();
    if (fs.existsSync(__dirname + "/started") && now - last > longest) {
      longest = now - last;
      fs.writeFileSync(__dirname + "/longest", String(longest));
    }
    last = now;
  }, 20).unref();
}`;

describe.runIf(process.platform === "linux").each(USERS)("for %s", (user) => {
  test("any name, mode or depth is graded, copied and cleaned up", async () => {
    const moduleCache = "mkdir -p ~/go/pkg/mod/a; touch ~/go/pkg/mod/a/f; chmod -R a-w ~/go";
    const plant = [...Object.values(HIDING_PLACES), moduleCache, "echo fine > fine.txt"].join("\n");
    const absences = Object.keys(HIDING_PLACES).map((name) => ({
      type: "pattern_absence",
      path: `**/{fine,${name}}.txt`,
      pattern: "FORBIDDEN",
    }));
    const onCopy = `test "$(stat -c %a mode.txt shut)" = "0\n0" && chmod -R u+rwx . && test $(grep -rh FORBIDDEN . | wc -l) = 5`;
    const project = projectOf(
      user,
      running(plant, [...absences, { type: "command", run: onCopy }]),
    );
    const { session } = await project.run([...SCRIPTED, "--out", "out"]);
    const results = eventsOf(session).flatMap((event) => event.result ?? []);
    expect(results.map(({ verdict, data }) => [verdict, data?.matches])).toEqual([
      ...Array(5).fill(["failed", 1]),
      ["passed", undefined],
    ]);
    expect(existsSync(join(session.dir, "home"))).toBe(false);

    await delay(1000);
    const pruned = await project.cli(["prune", "--older-than", "1s"]);
    expect(pruned.code, pruned.stderr).toBe(0);
    expect(readdirSync(join(project.state, "runs"))).toEqual([]);
  });

  test("50 files of 30 MB and 50,000 small ones never hold up the daemon", async () => {
    const large = "for n in $(seq 50); do echo $n > large$n; truncate -s 30M large$n; done";
    const small = "mkdir small; cd small; seq 50000 | xargs touch";
    const project = projectOf(user, {
      ...running(`${large}; ${small}`, [{ type: "file_exists", path: "small/50000" }]),
      "probe.cjs": LONGEST_STEP_PROBE,
    });
    project.onCleanup(() => project.cli(["daemon", "stop"]));
    const env = { NODE_OPTIONS: `--require ${join(project.dir, "probe.cjs")}` };
    await project.cli(["daemon", "start"], { env });
    project.write({ started: "" });
    await project.cli(["enqueue", ...SCRIPTED, "--follow"]);
    const { stdout } = await project.cli(["report", "last", "--format", "json"]);
    const [session] = JSON.parse(stdout).sessions;
    expect(session).toMatchObject({ verdict: "passed", resumed: false });
    expect(eventsOf(session).flatMap((event) => event.changes ?? [])).toHaveLength(50_050);
    // The goal of 200 ms on the clock is measured by `npm run bench`.
    expect(Number(project.read("longest"))).toBeLessThan(600);
  }, 240_000);

  test("thousands of files and a slow turn leave small events, and every change is known", async () => {
    const many =
      "mkdir .venv many; seq 3000 | (cd .venv; xargs touch); seq 4500 | (cd many; xargs touch)";
    const checks = [{ type: "file_exists", path: "many/4500" }];
    const { session } = await projectOf(user, running(`${many}; sleep 11`, checks)).run(SCRIPTED);
    expect(session.verdict).toBe("passed");
    const events = eventsOf(session);
    expect(Math.max(...events.map((event) => event.filesCreated?.length ?? 0))).toBe(200);
    const batches = events.flatMap((event) => event.changes?.length ?? []);
    expect(batches).toEqual([1000, 1000, 1000, 1000, 500]);
  });
});
