/** The rules that macOS enforces on a session, in the language of `sandbox-exec`. Of those that match, the last wins. */
import { isWithin } from "../workspace/paths.ts";

/** All paths are real ones, since Seatbelt follows links before it looks at a rule. */
export interface Walls {
  /** The session's own folders. */
  writable: readonly string[];
  /** Folders of users' data, closed but for what is readable or writable in them. */
  homes: readonly string[];
  readable: readonly string[];
  hidden: readonly string[];
  /** What the host's services listen on. */
  closedPorts: readonly number[];
  /** Whether other machines are out of reach. */
  isOffline: boolean;
}

/** Apple's tools, such as `mktemp`, and Java ignore TMPDIR for a folder below this one. */
const SYSTEM_TEMP = "/private/var/folders";
const DEVICES =
  '(regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|std(out|err)|ttys[0-9]+|fd/[0-9]+)$")';
const NAME_LOOKUP = '(remote unix-socket (path-literal "/private/var/run/mDNSResponder"))';

const below = (path: string): string => `(subpath "${path.replace(/["\\]/g, "\\$&")}")`;

/** A rule with no filter would apply to everything. */
const rule = (head: string, filters: readonly string[]): string[] =>
  filters.length === 0 ? [] : [`(${head} ${filters.join(" ")})`];

/** Outer folders come first, so that the innermost one that holds a file decides. */
function readRules({ writable, homes, readable, hidden }: Walls): string[] {
  const closed = [...homes, ...hidden].map((path) => ({ path, head: "deny" }));
  const open = [...readable, ...writable].map((path) => ({ path, head: "allow" }));
  // Names and sizes stay visible: no path can be resolved without those of the folders above it.
  return [...closed, ...open]
    .sort((a, b) => a.path.length - b.path.length)
    .flatMap(({ path, head }) => rule(`${head} file-read-data`, [below(path)]));
}

function writeRules({ writable, homes, readable, hidden }: Walls): string[] {
  const kept = [...homes, ...readable, ...hidden].filter((path) => isWithin(SYSTEM_TEMP, path));
  return [
    "(deny file-write*)",
    ...rule("allow file-write*", [DEVICES, below(SYSTEM_TEMP)]),
    ...rule("deny file-write*", kept.map(below)),
    ...rule("allow file-write*", writable.map(below)),
  ];
}

function networkRules({ writable, closedPorts, isOffline }: Walls): string[] {
  const ownSockets = writable.map((path) => `(remote unix-socket ${below(path)})`);
  const addresses = isOffline ? ['(remote ip "localhost:*")'] : ['(remote ip "*:*")', NAME_LOOKUP];
  const services = closedPorts.map((port) => `(remote ip "localhost:${port}")`);
  return [
    "(deny network-outbound)",
    ...rule("allow network-outbound", [...addresses, ...ownSockets]),
    ...rule("deny network-outbound", services),
  ];
}

export function seatbeltProfile(walls: Walls): string {
  return [
    "(version 1)",
    "(allow default)",
    // Each of these has a program outside the sandbox act for the one inside.
    "(deny lsopen appleevent-send job-creation user-preference-write)",
    "(deny signal)",
    "(allow signal (target self) (target same-sandbox))",
    ...readRules(walls),
    ...writeRules(walls),
    ...networkRules(walls),
  ].join("\n");
}
