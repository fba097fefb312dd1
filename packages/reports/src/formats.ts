import type { RunState } from "@dhelix-e2e/core/run/store";
import { renderMarkdown } from "./markdown.ts";
import { buildReport } from "./report.ts";

export interface ReportFormat {
  id: string;
  /** Its name in an `--out` folder. */
  fileName: string;
  render(state: RunState): string | Promise<string>;
}

export const FORMATS: readonly ReportFormat[] = [
  { id: "md", fileName: "report.md", render: (state) => renderMarkdown(buildReport(state)) },
  { id: "json", fileName: "report.json", render: (state) => `${JSON.stringify(buildReport(state), null, 2)}\n` },
];
