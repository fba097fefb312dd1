import { posix } from "node:path";
import * as z from "zod";
import { lineAt } from "../../analysis/text/phrases.ts";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { requiredFiles } from "../kit/globs.ts";
import { firstFew, globs } from "../kit/source-files.ts";

function firstDifference(before: string, after: string): number {
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  return lineAt(before, at);
}

export const fileUnchanged = defineCheck({
  type: "file_unchanged",
  fields: { path: globs, since: z.enum(["start", "last_turn"]).optional() },
  run({ path: patterns, since = "start" }, { files, filesAfter, turns }) {
    const earlier = filesAfter(since === "start" ? -1 : turns.length - 2);
    const when = since === "start" ? "at the start" : "before this turn";
    const paths = requiredFiles(earlier, patterns);
    if ("unmatched" in paths) {
      const wanted = `${paths.unmatched} to stay as it was ${when}`;
      return failed(`expected ${wanted}, but no file matched it then`);
    }
    const changes = turns.slice(since === "start" ? 0 : -1).flatMap((turn) => turn.changes);
    const findings = paths.flatMap((path) => {
      const before = earlier.readText(path);
      const after = files.readText(path);
      if (!files.exists(path)) return [`${path} deleted`];
      if (before !== undefined && after !== undefined && before !== after) {
        return [`a change at ${path}:${firstDifference(before, after)}`];
      }
      // Text hides line endings and binary content, and a large file is known only by its hash.
      const own = changes.filter((change) => change.path === posix.normalize(path));
      return own[0]?.before === own.at(-1)?.after ? [] : [`a change in the bytes of ${path}`];
    });
    if (findings.length > 0) {
      return failed(`expected files as they were ${when}, found ${firstFew(findings)}`);
    }
    return passed(`unchanged: ${firstFew(paths)}`);
  },
});
