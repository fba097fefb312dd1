import { extname } from "node:path";
import { safeJson } from "@dhelix-e2e/base";
import { unknownName } from "@dhelix-e2e/base/input";
import type { ReportFormat } from "@dhelix-e2e/core";
import type { Comparison } from "./compare/comparison.ts";
import type { Report } from "./model/schema.ts";
import { renderComparisonMarkdown, renderMarkdown } from "./text/documents.ts";

type Named = Pick<ReportFormat, "id" | "fileName">;

interface ComparisonFormat extends Named {
  /** `next` is the new run, whose sessions the page links to. */
  render(comparison: Comparison, next: Report): string | Promise<string>;
}

const asJson = (value: unknown): string => `${safeJson(value, 2)}\n`;

/** What a plain `run` does not print is loaded only when it is asked for. */
export const FORMATS: readonly ReportFormat<Report>[] = [
  { id: "md", fileName: "report.md", render: renderMarkdown },
  { id: "json", fileName: "report.json", render: asJson },
  {
    id: "html",
    fileName: "report.html",
    render: async (_report, run) => (await import("./html/page.ts")).renderHtml(run),
  },
  {
    id: "junit",
    fileName: "junit.xml",
    render: async (report) => (await import("./junit.ts")).renderJunit(report),
  },
  {
    id: "atif",
    fileName: "trajectories.jsonl",
    render: async (_report, run) => (await import("./atif.ts")).renderAtif(run),
  },
  {
    id: "github",
    render: async (report) => (await import("./annotations.ts")).renderAnnotations(report),
  },
];

export const COMPARISON_FORMATS: readonly ComparisonFormat[] = [
  { id: "md", fileName: "compare.md", render: renderComparisonMarkdown },
  { id: "json", fileName: "compare.json", render: asJson },
  {
    id: "html",
    fileName: "compare.html",
    render: async (comparison, next) =>
      (await import("./html/page.ts")).renderComparisonHtml(comparison, next),
  },
];

/** The format that was named, else the one that the output file's ending suggests, else Markdown. */
export function formatFor<One extends Named>(
  { format, out = "" }: { format?: string; out?: string },
  formats: readonly One[],
): One {
  const suggested = formats.find(
    ({ fileName }) => fileName && extname(fileName) === extname(out).toLowerCase(),
  );
  const wanted = format ?? suggested?.id ?? "md";
  const ids = formats.map(({ id }) => id);
  const found = formats[ids.indexOf(wanted)];
  if (!found) throw unknownName("format", wanted, ids);
  return found;
}
