import { safeJson } from "@dhelix-e2e/base";
import type { RunState } from "@dhelix-e2e/core";
import {
  type Blocks,
  buildReport,
  reportDocument,
  type TerminalWriter,
  type TextDocument,
  toMarkdown,
} from "@dhelix-e2e/reports";

/** Undefined for a pipe or a file. Node's answer on colour follows NO_COLOR, FORCE_COLOR and TERM. */
export async function writerFor(stream: NodeJS.WriteStream): Promise<TerminalWriter | undefined> {
  if (!stream.isTTY) return undefined;
  const { TerminalWriter } = await import("@dhelix-e2e/reports");
  // A terminal that does not know its size says 0.
  return new TerminalWriter({ columns: stream.columns || 80, hasColour: stream.hasColors() });
}

/** Made for a terminal if stdout is one, and otherwise Markdown. Only a terminal gets the hint. */
export async function printDocument(document: TextDocument, hint?: Blocks): Promise<void> {
  const writer = await writerFor(process.stdout);
  const hinted = { ...document, summary: [document.summary, hint] };
  process.stdout.write(writer ? writer.document(hinted) : toMarkdown(document));
}

export async function printReport(state: RunState, json = false): Promise<void> {
  const report = buildReport(state);
  if (json) return void process.stdout.write(`${safeJson(report, 2)}\n`);
  if (!process.stdout.isTTY) return printDocument(reportDocument(report));
  const { readSentRequests } = await import("@dhelix-e2e/reports");
  const { printRequestDiff } = await import("@dhelix-e2e/reports");
  const document = reportDocument(report, (sessionId, finding) => {
    const summary = state.summaries[report.sessions.findIndex(({ id }) => id === sessionId)];
    const sent = summary && finding.severity === "error" && readSentRequests(summary);
    return sent ? printRequestDiff(sent, finding) : undefined;
  });
  await printDocument(document);
}

/** Whether someone waits at a terminal for a report, and has asked for no format. */
export function isForReading(options: { format?: string; out?: string; json?: boolean }): boolean {
  return process.stdout.isTTY && !options.json && (options.format ?? options.out) === undefined;
}
