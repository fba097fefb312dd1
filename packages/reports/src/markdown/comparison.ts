import type { ComparedRun, Comparison } from "../compare/comparison.ts";
import { answerTable, describeAnswer, headlineOf, sideFacts } from "../content/comparison.ts";
import { detailTables } from "../content/comparison-details.ts";
import { caveatsOf } from "../model/wording.ts";
import { driftBlocks } from "./drift.ts";
import { bullets, documentOf, factList, inline, tableBlocks } from "./text.ts";

function side(name: string, run: ComparedRun): string {
  return `- ${name}\n${factList(sideFacts(run), "  ")}`;
}

export function renderComparisonMarkdown(comparison: Comparison): string {
  const { base, next, warnings, suites } = comparison;
  return documentOf([
    `# dhelix-e2e compare: ${headlineOf(comparison)}`,
    [inline(describeAnswer(comparison)), ...caveatsOf(suites.map((suite) => suite.next))].join(
      "\n",
    ),
    [side("Base", base), side("New", next)].join("\n"),
    ...(warnings.length > 0 ? ["## Warnings", bullets(warnings)] : []),
    ...[answerTable(comparison), ...detailTables(comparison)].flatMap(tableBlocks),
    ...driftBlocks(comparison.drift),
  ]);
}
