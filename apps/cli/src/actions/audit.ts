import { auditDocument, auditExitCode } from "@dhelix-e2e/audit";
import { safeJson } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import { type AuditOptions, runAudit } from "@dhelix-e2e/library/audit/audit";
import { counted } from "@dhelix-e2e/reports";
import { toProjectRequest } from "../flags/project.ts";
import type { SelectionFlags } from "../flags/selection.ts";
import { printDocument } from "../output/document.ts";
import { say, warn } from "../output/print.ts";
import { interruptSignal } from "../process/interrupt.ts";
import { ProgressView } from "../progress/view.ts";

export async function audit(
  flags: SelectionFlags & AuditOptions & { json?: boolean },
): Promise<void> {
  const signal = interruptSignal();
  let sessions: readonly unknown[] = [];
  let finished = 0;
  let view: ProgressView | undefined;
  const result = await runAudit(toProjectRequest(flags, "agent"), flags, {
    signal,
    warn,
    say,
    async onPlanned({ manifest }) {
      // The list grows as failures are followed up.
      sessions = manifest.sessions;
      if (process.stderr.isTTY) view = await ProgressView.open(manifest, "none");
      else say(`Run ${manifest.id}: ${counted(sessions.length, "session")}`);
    },
    onEvent(plan, event) {
      view?.show(plan, event);
      if (view || event.type !== "session_end") return;
      const standing = event.notApplicable === undefined ? event.verdict : "not applicable";
      say(`[${++finished}/${sessions.length}] ${plan.suite} (${plan.agent}): ${standing}`);
    },
  }).finally(() => view?.close());
  if (flags.json) process.stdout.write(`${safeJson(result.report, 2)}\n`);
  else await printDocument(auditDocument(result));
  process.exitCode = signal.aborted ? EXIT.interrupted : auditExitCode(result);
}
