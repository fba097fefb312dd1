import { extname } from "node:path";
import { unknownName } from "@dhelix-e2e/base/input/suggest";
import { safeJson } from "@dhelix-e2e/base/terminal-text";
import type { RunState } from "@dhelix-e2e/core/domain/manifest";
import { buildReport } from "./build/report.ts";
import type { Comparison } from "./compare/comparison.ts";
import { renderComparisonMarkdown } from "./markdown/comparison.ts";
import { renderMarkdown } from "./markdown/run.ts";
import type { Report } from "./model/schema.ts";

export interface Format<Subject> {
  id: string;
  /** Its name in an `--out` folder. A format that is only printed has none. */
  fileName?: string;
  render(subject: Subject): string | Promise<string>;
}

const asJson = (value: unknown): string => `${safeJson(value, 2)}\n`;

/** What a plain `run` does not print is loaded only when it is asked for. */
export const FORMATS: readonly Format<RunState>[] = [
  { id: "md", fileName: "report.md", render: (state) => renderMarkdown(buildReport(state)) },
  { id: "json", fileName: "report.json", render: (state) => asJson(buildReport(state)) },
  {
    id: "html",
    fileName: "report.html",
    render: async (state) => (await import("./html/page.ts")).renderHtml(state),
  },
  {
    id: "junit",
    fileName: "junit.xml",
    render: async (state) => (await import("./junit.ts")).renderJunit(buildReport(state)),
  },
  {
    id: "atif",
    fileName: "trajectories.jsonl",
    render: async (state) => (await import("./atif.ts")).renderAtif(state),
  },
  {
    id: "github",
    render: async (state) =>
      (await import("./annotations.ts")).renderAnnotations(buildReport(state)),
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

export function formatNamed<Subject>(
  id: string,
  formats: readonly Format<Subject>[],
): Format<Subject> {
  const ids = formats.map((format) => format.id);
  const format = formats[ids.indexOf(id)];
  if (!format) throw unknownName("format", id, ids);
  return format;
}

/** The format that was named, else the one that the output file's ending suggests, else Markdown. */
export function formatFor<Subject>(
  { format, out = "" }: { format?: string; out?: string },
  formats: readonly Format<Subject>[],
): Format<Subject> {
  const suggested = formats.find(
    ({ fileName }) => fileName && extname(fileName) === extname(out).toLowerCase(),
  );
  return formatNamed(format ?? suggested?.id ?? "md", formats);
}
