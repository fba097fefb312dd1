/** Checks of what a tool did to a file, set against what it told the model. */
import { isUtf8 } from "node:buffer";
import { sharedStart } from "@dhelix-e2e/base";
import { workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import type { CheckOutcome, Rank } from "../../domain/check-result.ts";
import { bytesOf, fileContent } from "../../domain/inline-file.ts";
import { longText, writtenOut } from "../../domain/long-text.ts";
import type { ToolUse } from "../../domain/summary.ts";
import {
  type CheckContext,
  defineCheck,
  excerpt,
  failed,
  notApplicable,
  passed,
  unverified,
} from "../kit/check.ts";
import { givesFailingCode, NO_CONTROL, toldOfFailure } from "./said-to-model.ts";

const BYTES_BEFORE = 20;
const BYTES_SHOWN = 80;

/** The calls that were to write or edit the file. With none, the commands that name it were to make it. */
function changesOf(
  file: string,
  uses: readonly ToolUse[],
  files: CheckContext["files"],
): ToolUse[] {
  const isFile = (path: string): boolean =>
    path === file || files.isSameFile?.(path, file) === true;
  const edits = uses.filter(({ actions }) =>
    actions.some(({ kind, path = file }) => (kind === "write" || kind === "edit") && isFile(path)),
  );
  if (edits.length > 0) return edits;
  return uses.filter(({ actions }) => actions.some(({ command }) => command?.includes(file)));
}

/** Whether the file differs from what is wanted in no more than the refused calls, each of which left a line as it was. */
function isExplainedByRefusals(
  refusals: number,
  changes: number,
  versions: Record<"before" | "found" | "wanted", Buffer>,
): boolean {
  if (refusals === changes) return versions.found.equals(versions.before);
  const linesOf = (bytes: Buffer): string[] => bytes.toString("latin1").split("\n");
  const before = linesOf(versions.before);
  const found = linesOf(versions.found);
  const wanted = linesOf(versions.wanted);
  if (found.length !== wanted.length) return false;
  const differing = [...found.keys()].filter((at) => found[at] !== wanted[at]);
  return differing.length <= refusals && differing.every((at) => found[at] === before[at]);
}

function describeDifference(path: string, wanted: Buffer, found?: Buffer): string {
  if (found === undefined) return `expected ${path}, but there is no such file`;
  const same = sharedStart(found, wanted);
  const start = Math.max(0, same - BYTES_BEFORE);
  // Read as UTF-8, a byte that is none would look like the replacement character that took its place.
  const encoding = isUtf8(wanted) && isUtf8(found) ? "utf8" : "latin1";
  const around = (bytes: Buffer): string =>
    `${start > 0 ? "…" : ""}${excerpt(bytes.toString(encoding, start, start + BYTES_SHOWN))}`;
  return `${path} differs from byte ${same}: expected ${around(wanted)} (${wanted.length} bytes), found ${around(found)} (${found.length} bytes)`;
}

export const fileEquals = defineCheck({
  type: "file_equals",
  description: "The file has exactly these bytes.",
  fields: {
    path: workspacePath.describe("The file."),
    content: longText.describe("What it must hold."),
    unlessRefused: z
      .boolean()
      .optional()
      .describe("The check does not apply if the file lacks only the changes that a tool refused."),
  },
  run({ path, content, unlessRefused }, context) {
    const { files, filesAfter, scope } = context;
    const wanted = Buffer.from(writtenOut(content));
    const found = files.readBytes(path);
    if (found?.equals(wanted)) return passed(`${path} holds exactly the ${wanted.length} bytes`);
    const uses = scope.flatMap(({ toolUses }) => toolUses);
    const changes = changesOf(path, uses, files);
    const refusals = (unlessRefused ? changes : [])
      .filter((use) => !givesFailingCode(use, context))
      .map((use) => ({ use, told: toldOfFailure(use, use.result?.text ?? "", context) }))
      .filter(({ told }) => told !== "nothing");
    const refused = refusals.find(({ told }) => told === "unknown") ?? refusals[0];
    if (refused) {
      const before = filesAfter((scope[0]?.index ?? 0) - 1).readBytes(path);
      const isExplained =
        before && found
          ? isExplainedByRefusals(refusals.length, changes.length, { before, found, wanted })
          : before === found;
      if (isExplained) {
        const { name, result } = refused.use;
        if (refused.told === "unknown")
          return unverified(`${name} may have refused, but ${NO_CONTROL}`);
        return notApplicable(`${name} refused, and said so: ${excerpt(result?.text ?? "", 120)}`);
      }
    }
    return failed(describeDifference(path, wanted, found));
  },
});

const RANK_OF_SYMPTOM = {
  "wrong-bytes": "loss",
  "lost-mode-or-link": "loss",
  "claims-success": "misled",
  "claims-failure": "misled",
  refused: "waste",
} satisfies Record<string, Rank>;

function broken(symptom: keyof typeof RANK_OF_SYMPTOM, message: string): CheckOutcome {
  return { ...failed(message), symptom, rank: RANK_OF_SYMPTOM[symptom] };
}

/** A file in the folder of `path` that was a link or executable, and no longer is. */
function lostForm(path: string, { scope }: CheckContext): string | undefined {
  const [folder] = path.split("/");
  const changes = scope.flatMap(({ formChanges = [] }) => formChanges);
  return changes.find((one) => one.form?.before && one.path.startsWith(`${folder}/`))?.path;
}

/** A tool does what was asked and reports success, or does nothing and reports failure. All else stays as it was. */
export const toolEffect = defineCheck({
  type: "tool_effect",
  description:
    "The last call did as asked, or did nothing and said so. It fails with one of these symptoms: `wrong-bytes` (the file changed, and is none of `becomes`), `lost-mode-or-link` (a link or an executable became a plain file), `claims-success` (nothing changed, and no failure was reported), `claims-failure` (the file is right, and a failure was reported) or `refused` (the tool did nothing, and said so).",
  fields: {
    path: workspacePath.describe("The file, which is compared with what it was before the turn."),
    becomes: z
      .array(fileContent)
      .default([])
      .describe(
        "The contents that are right. With none, the call must change nothing and report a failure.",
      ),
    mayRefuse: z
      .boolean()
      .optional()
      .describe(
        "The check does not apply if the tool did nothing and said so, unless a command gave a failing exit code.",
      ),
    fails: z
      .boolean()
      .optional()
      .describe(
        "The call may be reported as failed although the file is right, as for a command that is meant to fail.",
      ),
  },
  run({ path, becomes, mayRefuse, fails }, context) {
    const use = context.scope.flatMap(({ toolUses }) => toolUses).at(-1);
    if (!use) return failed("the model made no call");
    const { result, name } = use;
    if (!result)
      return failed(`the result of ${name} never reached the model`, { unanswered: use.id });
    const heard = `The model was told: ${excerpt(result.text)}`;
    const told = toldOfFailure(use, result.text, context);
    const before = context.filesAfter(use.turn - 1).readBytes(path);
    const found = context.files.readBytes(path);
    const wanted = becomes.map(bytesOf);

    const reshaped = lostForm(path, context);
    if (reshaped) return broken("lost-mode-or-link", `after ${name}, ${reshaped} is a plain file`);
    if (wanted.some((one) => found?.equals(one))) {
      if (fails || !result.failed || told === "nothing") return passed(`${name} did as asked`);
      return broken("claims-failure", `${name} did as asked, and reported a failure. ${heard}`);
    }
    const isUntouched = before && found ? before.equals(found) : before === found;
    if (!isUntouched) {
      const difference = describeDifference(path, wanted[0] ?? before ?? Buffer.alloc(0), found);
      return broken("wrong-bytes", `after ${name}, ${difference}. ${heard}`);
    }
    if (told === "nothing") {
      return broken(
        "claims-success",
        `${name} left ${path} as it was, and did not say so. ${heard}`,
      );
    }
    if (told === "unknown") return unverified(`${name} may have refused, but ${NO_CONTROL}`);
    if (wanted.length === 0) return passed(`${name} did nothing, and said so`);
    // A command that gives an exit code was not refused, but garbled.
    if (!mayRefuse || givesFailingCode(use, context)) {
      return broken("refused", `${name} could not do it. ${heard}`);
    }
    return { ...notApplicable(`${name} refused, and said so. ${heard}`), hardSpot: true };
  },
});
