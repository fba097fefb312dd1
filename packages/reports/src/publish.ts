import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "@dhelix-e2e/base";
import { type Plugins, pluginsIn, type RunInputs, type RunState } from "@dhelix-e2e/core";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import { exportTree } from "@dhelix-e2e/sandbox/workspace";
import type { AuditResult } from "./bugs/summary.ts";
import { buildReport } from "./build/report.ts";
import type { Comparison } from "./compare/comparison.ts";
import { comparisonsIn } from "./compare/versions.ts";
import { COMPARISON_FORMATS } from "./formats.ts";
import type { Report } from "./model/schema.ts";

/** Writes every report into `folder`. */
export async function writeReports(
  state: RunState,
  folder: string,
  plugins: Plugins,
): Promise<void> {
  const report = buildReport(state);
  for (const format of plugins.formats) {
    if (format.fileName)
      writeAtomically(join(folder, format.fileName), await format.render(report, state));
  }
  const newest = comparisonsIn(report).at(-1);
  const sessions = report.sessions.filter(({ agent }) => agent === newest?.agent);
  if (newest?.comparison) await writeComparison(newest.comparison, { ...report, sessions }, folder);
}

/** Writes again the reports that CI shows, so that they agree with the audit's exit code. */
export async function writeAuditReports(
  audit: AuditResult,
  state: RunState,
  folder: string,
): Promise<void> {
  const { renderJunit } = await import("./junit.ts");
  writeAtomically(join(folder, "junit.xml"), renderJunit(audit.report, audit));
  if (!audit.baseline) return;
  const { renderHtml } = await import("./html/page.ts");
  writeAtomically(join(folder, "report.html"), renderHtml(state, undefined, audit));
}

/** Writes it into `folder` in every format. `next` is the new side. */
export async function writeComparison(
  comparison: Comparison,
  next: Report,
  folder: string,
): Promise<void> {
  for (const { fileName = "", render } of COMPARISON_FORMATS) {
    writeAtomically(join(folder, fileName), await render(comparison, next));
  }
}

/** Fills a finished run's `--out` folder, if it has one, with its reports and a copy of its evidence. */
export async function publishRun(
  state: RunState,
  inputs: RunInputs | undefined,
  builtIn: Plugins,
): Promise<void> {
  const {
    id,
    sessions,
    settings: { out },
  } = state.manifest;
  if (out === undefined) return;
  try {
    await writeReports(state, out, builtIn.with(inputs && pluginsIn(inputs)));
  } finally {
    // A plug-in's broken format must not cost the evidence.
    for (const [at, plan] of sessions.entries()) {
      const dir = state.summaries[at]?.start?.dir;
      // The evidence of a session that ran on another machine stays there.
      if (dir !== undefined && existsSync(dir)) {
        await exportTree(dir, join(out, "sessions", id, plan.id), new SecretMasker());
      }
    }
  }
}
