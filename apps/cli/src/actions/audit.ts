import { auditDocument, auditExitCode } from "@dhelix-e2e/audit";
import { safeJson } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import type { RunRequest } from "@dhelix-e2e/core/run";
import { type AuditOptions, requireSoundOptions, runAudit } from "@dhelix-e2e/library/audit/audit";
import type { Round } from "@dhelix-e2e/library/watch/watch";
import { counted, isError, newProblems } from "@dhelix-e2e/reports";
import { toProjectRequest } from "../flags/project.ts";
import type { SelectionFlags } from "../flags/selection.ts";
import { printDocument, writerFor } from "../output/document.ts";
import { say, sayAsItIs, warn } from "../output/print.ts";
import { interruptibly } from "../process/interrupt.ts";
import { ProgressView } from "../progress/view.ts";
import { inLoop, type LoopFlags, onBuild } from "./loop.ts";

type AuditFlags = SelectionFlags & AuditOptions & LoopFlags & { json?: boolean };

const AGAIN = "While you mend these, `audit --failed --watch` tries them after each change.";

export function audit(flags: AuditFlags): Promise<void> {
  const given = toProjectRequest(flags, "agent");
  // A watch would show such a mistake, and go on.
  requireSoundOptions({ ...given, debug: flags.debug }, flags);
  return inLoop(given, flags, (request, round) =>
    round
      ? auditOnce(request, flags, round.signal, round)
      : interruptibly((signal) => auditOnce(request, flags, signal)),
  );
}

async function auditOnce(
  request: RunRequest,
  flags: AuditFlags,
  signal: AbortSignal,
  round?: Round,
): Promise<void> {
  let sessions: readonly unknown[] = [];
  let finished = 0;
  let view: ProgressView | undefined;
  const writer = await writerFor(process.stderr);
  const result = await runAudit(request, flags, {
    signal,
    warn,
    say,
    onFound(name, message) {
      // In a terminal, the page that follows has the evidence.
      if (writer) sayAsItIs(writer.marked("bad", `Found ${name}`).join("\n"));
      else say(`Found ${name}: ${message}`);
    },
    onBuild,
    onDebug: say,
    lend: round?.lend,
    whenSure: round?.whenSure,
    async onPlanned(run) {
      const { manifest } = run;
      round?.onPlanned(run);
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
  if (round?.signal.aborted) return;
  const isRepeatable =
    !round && !flags.updateBaseline && (flags.run ?? flags.cassettes) === undefined;
  const hint = isRepeatable && newProblems(result).some(isError) && AGAIN;
  if (flags.json) process.stdout.write(`${safeJson(result.report, 2)}\n`);
  else await printDocument(auditDocument(result), hint);
  process.exitCode = signal.aborted ? EXIT.interrupted : auditExitCode(result);
}
