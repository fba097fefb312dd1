import { extname } from "node:path";
import { safeJson } from "@dhelix-e2e/base";
import { unknownName } from "@dhelix-e2e/base/input";
import type { ReportFormat } from "@dhelix-e2e/core";
import type { Comparison } from "./compare/comparison.ts";
import { renderComparisonMarkdown, renderMarkdown } from "./markdown/documents.ts";
import type { Report } from "./model/schema.ts";

type Named = Pick<ReportFormat, "id" | "fileName">;

export interface Format<Subject> extends Named {
  render(subject: Subject): string | Promise<string>;
}

const asJson = (value: unknown): string => `${safeJson(value, 2)}\n`;

/** What a plain `run` does not print is loaded only when it is asked for. */
export const FORMATS: readonly ReportFormat<Report>[] = [
  { id: "md", fileName: "report.md", render: (report) => renderMarkdown(report) },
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

/** `next` is the new run, whose sessions the page links to. */
export const COMPARISON_FORMATS: readonly Format<{ comparison: Comparison; next: Report }>[] = [
  {
    id: "md",
    fileName: "compare.md",
    render: ({ comparison }) => renderComparisonMarkdown(comparison),
  },
  { id: "json", fileName: "compare.json", render: ({ comparison }) => asJson(comparison) },
  {
    id: "html",
    fileName: "compare.html",
    render: async ({ comparison, next }) =>
      (await import("./html/page.ts")).renderComparisonHtml(comparison, next),
  },
];

export function formatNamed<One extends Named>(id: string, formats: readonly One[]): One {
  const ids = formats.map((format) => format.id);
  const format = formats[ids.indexOf(id)];
  if (!format) throw unknownName("format", id, ids);
  return format;
}

/** The format that was named, else the one that the output file's ending suggests, else Markdown. */
export function formatFor<One extends Named>(
  { format, out = "" }: { format?: string; out?: string },
  formats: readonly One[],
): One {
  const suggested = formats.find(
    ({ fileName }) => fileName && extname(fileName) === extname(out).toLowerCase(),
  );
  return formatNamed(format ?? suggested?.id ?? "md", formats);
}
