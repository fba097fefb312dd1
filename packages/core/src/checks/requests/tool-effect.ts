/** A tool does what was asked and reports success, or does nothing and reports failure. All else stays as it was. */
import { workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import type { CheckOutcome, Rank } from "../../domain/check-result.ts";
import { bytesOf, fileContent } from "../../domain/inline-file.ts";
import {
  type CheckContext,
  defineCheck,
  excerpt,
  failed,
  notApplicable,
  passed,
  unverified,
} from "../kit/check.ts";
import { describeDifference } from "./file-equals.ts";
import { givesFailingCode, NO_CONTROL, toldOfFailure } from "./said-to-model.ts";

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

export const toolEffect = defineCheck({
  type: "tool_effect",
  fields: {
    path: workspacePath,
    becomes: z.array(fileContent).default([]),
    mayRefuse: z.boolean().optional(),
    fails: z.boolean().optional(),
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
