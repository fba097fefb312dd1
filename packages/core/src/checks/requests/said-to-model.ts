/** What an agent told the model of a call, set against what it says of calls that work. */
import { contentOf, type Item } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import {
  type Control,
  contrast,
  formOf,
  tally,
  tokensOf,
  withoutPlanted,
} from "../../analysis/text/contrast.ts";
import { type Controls, type Told, textsOfCall } from "../../domain/controls.ts";
import type { ToolUse } from "../../domain/summary.ts";
import type { CheckContext } from "../kit/check.ts";
import { mainRequests } from "./requests.ts";

export const NO_CONTROL = "the run holds no sample of what this agent says when such a call works";

const ELLIPSES = ["...", "…"];

/** The lines of these kinds that the request after the call is the first to hold. */
export function textSentAfter(
  use: ToolUse,
  requests: readonly RecordedExchange[],
  kinds: readonly Item["kind"][] = ["user", "system"],
): string {
  const at = requests.findIndex(({ turn, index }) => turn === use.turn && index === use.exchange);
  const linesOf = (exchange: RecordedExchange | undefined): string[] =>
    (exchange?.request.items ?? [])
      .filter(({ kind }) => kinds.includes(kind))
      .flatMap((item) => contentOf(item).split("\n"));
  // A line that only shows another time or count than before is not new.
  const known = tally(linesOf(requests[at]).map(formOf));
  const added = linesOf(requests[at + 1]).filter((line) => {
    const left = known.get(formOf(line)) ?? 0;
    known.set(formOf(line), left - 1);
    return left <= 0;
  });
  return added.join("\n");
}

/** The numbers that stand where this agent gives an exit code. */
function exitCodesIn(text: string, { before, after }: NonNullable<Controls["exitCode"]>): string[] {
  return text.split(/\n|\\n/).flatMap((line) =>
    tokensOf(line).filter((token, at, tokens) => {
      const isInPlace =
        (tokens[at - 1] ?? "") === before && (before !== "" || (tokens[at + 1] ?? "") === after);
      return isInPlace && /^\d+$/.test(token);
    }),
  );
}

/** The call, and the files that it names as they were before its turn and are now. Agents quote both. */
function plantedIn(use: ToolUse, { files, filesAfter }: CheckContext): string[] {
  const paths = use.actions.flatMap(({ kind, path }) => (kind !== "run" && path ? [path] : []));
  const versions = [filesAfter(use.turn - 1), files];
  const contents = paths.flatMap((path) => versions.map((view) => view.readText(path) ?? ""));
  return [...textsOfCall(use), ...contents];
}

/** Whether a read is seen to have worked: its result shows the whole file. */
function isSoundRead({ actions, result, turn }: ToolUse, { filesAfter }: CheckContext): boolean {
  const reads = actions.filter(({ kind }) => kind !== "run");
  const [read] = reads;
  if (!result || result.failed || reads.length !== 1 || read?.kind !== "read") return false;
  const content = filesAfter(turn - 1)
    .readText(read.path ?? "")
    ?.trim();
  return !!content && content.split("\n").every((line) => result.text.includes(line.trim()));
}

/** By result. Each check of a long session would otherwise read every file again. */
const soundReads = new WeakMap<object, Control[]>();

function asControl(use: ToolUse, context: CheckContext): Control[] {
  const { result, name, id } = use;
  if (!result) return [];
  const measure = (): Control[] =>
    isSoundRead(use, context)
      ? [{ step: `${name} ${id}`, text: withoutPlanted(result.text, plantedIn(use, context)) }]
      : [];
  const controls = soundReads.get(result) ?? measure();
  soundReads.set(result, controls);
  return controls;
}

function compare(
  use: ToolUse,
  text: string,
  context: CheckContext,
  planted = "",
  marks: string[] = [],
): Told {
  const sound = context.turns
    .flatMap(({ toolUses }) => toolUses)
    .filter((other) => other.id !== use.id)
    .flatMap((other) => asControl(other, context));
  const measured = context.agent?.controls?.results ?? [];
  const controls = [...measured, ...sound];
  const said = contrast(
    withoutPlanted(text, [...plantedIn(use, context), planted]),
    controls,
    marks,
  );
  if (said === "") return "nothing";
  // A tool that the agent does not offer has no way of working, so any call that works is its control.
  const isOffered = context
    .exchanges()
    .some(({ request }) => request.tools.some(({ name }) => name === use.name));
  const isOwn = ({ step }: Control): boolean => step.startsWith(`${use.name} `);
  const hasControl = measured.length > 0 && (!isOffered || controls.some(isOwn));
  return hasControl ? { said } : "unknown";
}

/** Whether the result has the exit code of a failure, and so is of a command that ran. Constant text may hold codes too. */
export function givesFailingCode({ result, actions }: ToolUse, { agent }: CheckContext): boolean {
  const { exitCode, results = [] } = agent?.controls ?? {};
  if (!exitCode || !actions.some(({ kind }) => kind === "run")) return false;
  const usual = results.map(({ text }) => tally(exitCodesIn(text, exitCode)));
  return [...tally(exitCodesIn(result?.text ?? "", exitCode))].some(
    ([code, times]) => code !== "0" && usual.every((codes) => (codes.get(code) ?? 0) < times),
  );
}

/** `text` is the result, or the message that stands in its place. A `twin` is a like call that worked. */
export function toldOfFailure(
  use: ToolUse,
  text: string,
  context: CheckContext,
  twin?: ToolUse,
): Told {
  if (use.result?.flagged || givesFailingCode(use, context)) return { said: text };
  if (!twin?.result) return compare(use, text, context);
  const control = { step: twin.name, text: withoutPlanted(twin.result.text, textsOfCall(twin)) };
  const said = contrast(withoutPlanted(text, textsOfCall(use)), [control], []);
  return said === "" ? "nothing" : { said };
}

/** The numbers that give the size of `whole`, if `text` also gives that of the part which it shows, in the same unit. */
function sizesGiven(text: string, whole: string, shown: string): string[] {
  const numbers = new Set(tokensOf(withoutPlanted(text, [whole])));
  // Agents differ in whether the last line break begins a line.
  const near = (size: number): string[] => [size - 1, size, size + 1].map(String);
  const units = [(part: string): number => part.trimEnd().split("\n").length, Buffer.byteLength];
  return units
    .filter((sizeOf) => sizeOf(whole) - sizeOf(shown) > 2)
    .filter((sizeOf) => near(sizeOf(shown)).some((size) => numbers.has(size)))
    .flatMap((sizeOf) => near(sizeOf(whole)));
}

/** Some agents speak of a cut beside the result, and some give only an ellipsis or two sizes. `shown` is how it begins. */
export function toldOfCut(use: ToolUse, whole: string, shown: string, context: CheckContext): Told {
  const text = `${use.result?.text}\n${textSentAfter(use, mainRequests(context))}`;
  return compare(use, text, context, whole, [...ELLIPSES, ...sizesGiven(text, whole, shown)]);
}
