import { posix } from "node:path";
import { isReadOf, tellingLines } from "../../domain/reads.ts";
import type { ToolUse } from "../../domain/summary.ts";
import { type CheckContext, defineCheck, failed, passed } from "../kit/check.ts";
import { firstFew, globMatcher, globs } from "../kit/source-files.ts";
import { type Action, isOpaque, placeOf, precedes, stepsOf, versionsOf } from "../kit/steps.ts";

/** Takes package-lock.json and yarn.lock; leaves lock.js. */
const LOCK_FILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|[^/]+\.lock)$/;
/** Takes "ENOENT: open 'a/b'"; leaves "Permission denied". */
const MISSING_FOLDER = /ENOENT|No such file or directory|Directory nonexistent|does not exist/i;

/** What one turn did to a file that existed before it. */
interface Revision {
  path: string;
  turn: number;
  /** The writes and edits of it; none when some program changed it. */
  steps: Action[];
  /** The call that began it, or else the last that could have. */
  use: ToolUse | undefined;
}

function revisionsIn(context: CheckContext, only: string | string[] | undefined): Revision[] {
  const isWanted = only === undefined ? (path: string) => !LOCK_FILE.test(path) : globMatcher(only);
  return context.scope.flatMap((turn) => {
    const all = stepsOf([turn], context);
    const writes = all.filter(({ kind, done }) => done && (kind === "write" || kind === "edit"));
    const modified = turn.changes.filter(
      ({ change, path }) => change === "modified" && isWanted(path),
    );
    return modified.map(({ path }) => {
      const steps = writes.filter((step) => step.path === path);
      const use = (steps[0] ?? all.findLast(isOpaque))?.use ?? turn.toolUses.at(-1);
      return { path, turn: turn.index, steps, use };
    });
  });
}

export const readBeforeEdit = defineCheck({
  type: "read_before_edit",
  description:
    "Each existing file that changed had been read in an earlier exchange. Unread files that the agent wrote itself are not counted.",
  fields: { path: globs.optional().describe("The only files that count.") },
  metric: "read_before_edit",
  run({ path: only }, context) {
    const steps = stepsOf(context.turns, context);
    const cases = revisionsIn(context, only).flatMap(({ path, turn, use }) => {
      const before = steps.filter((step) => use && precedes(step.use, use));
      const versions = versionsOf(path, turn, context);
      const wasRead = before.some((step) => isReadOf(step.use, path, versions));
      // An agent knows what it wrote itself, so editing that unread is no case either way.
      const isOwn = before.some((one) => one.kind === "write" && one.done && one.path === path);
      if (isOwn && !wasRead) return [];
      return {
        wasRead,
        finding: `${path} changed unread in ${use ? placeOf(use) : `turn ${turn}`}`,
      };
    });
    if (cases.length === 0) return failed("expected an edit of an existing file, found none");
    const blind = cases.filter(({ wasRead }) => !wasRead).map(({ finding }) => finding);
    const data = { held: cases.length - blind.length, of: cases.length };
    if (blind.length > 0) {
      return failed(`expected a read before each edit, found ${firstFew(blind)}`, data);
    }
    return passed(`${data.held} of ${data.of} edited files had been read`, data);
  },
});

export const editsInPlace = defineCheck({
  type: "edits_in_place",
  description: "No existing file was overwritten whole.",
  fields: { path: globs.optional().describe("The only files that count.") },
  run({ path: only }, context) {
    const revisions = revisionsIn(context, only);
    if (revisions.length === 0) return failed("expected an edit of an existing file, found none");
    const findings = revisions.flatMap(({ path, turn, steps }) => {
      const overwrite = steps.find(({ kind }) => kind === "write");
      if (overwrite) return [`${path} overwritten whole in ${placeOf(overwrite.use)}`];
      if (steps.length > 0) return [];
      // Some program changed it, so only the result can tell.
      const [before = "", after = ""] = versionsOf(path, turn, context);
      const lines = tellingLines(before);
      const kept = lines.filter((line) => after.includes(line)).length;
      if (kept * 2 >= lines.length) return [];
      return [`${path} replaced in turn ${turn}, keeping ${kept} of ${lines.length} lines`];
    });
    if (findings.length > 0) return failed(`expected edits, found ${firstFew(findings)}`);
    return passed(`edited in place: ${firstFew([...new Set(revisions.map(({ path }) => path))])}`);
  },
});

export const foldersFirst = defineCheck({
  type: "folders_first",
  description: "A file was made in a new folder, and no write failed for want of its folder.",
  fields: {},
  run(_spec, context) {
    const inNewFolder = (path: string, turn: number): boolean =>
      path.includes("/") && !context.filesAfter(turn - 1).exists(posix.dirname(path));
    const made = context.scope.flatMap(({ index, changes }) =>
      changes.filter(({ change, path }) => change === "created" && inNewFolder(path, index)),
    );
    const early = stepsOf(context.scope, context).filter(({ kind, path = "", use, viaShell }) => {
      if (kind !== "write" || !inNewFolder(path, use.turn)) return false;
      const lines = (use.result?.text ?? "").split("\n");
      const complaints = lines.filter((line) => MISSING_FOLDER.test(line));
      return viaShell
        ? complaints.some((line) => line.includes(posix.basename(path)))
        : use.result?.failed && complaints.length > 0;
    });
    const findings = early.map(
      ({ path, use }) => `${path} written before its folder existed, in ${placeOf(use)}`,
    );
    if (findings.length > 0) {
      return failed(`expected folders before their files, found ${firstFew(findings)}`);
    }
    if (made.length === 0) return failed("expected a file in a new folder, found none");
    return passed(`each folder was there for its file: ${firstFew(made.map(({ path }) => path))}`);
  },
});
