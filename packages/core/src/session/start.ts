/** What the log says of a session before anything has happened in it. */
import { hostname } from "node:os";
import type { SandboxKind } from "@dhelix-e2e/sandbox";
import { controlsSchema } from "../domain/controls.ts";
import { featureFiles } from "../domain/features.ts";
import { describeSupply } from "./replies/assemble.ts";
import type { Session } from "./session.ts";

/** The workspace files that are no work of the agent's: those that it keeps for itself, and those of its features. */
export function unlistedFiles({ spec, driver }: Session): readonly string[] | undefined {
  const laidDown = featureFiles(spec.suite, driver);
  return laidDown.length > 0 ? [...(driver.bookkeeping ?? []), ...laidDown] : driver.bookkeeping;
}

export function logStart(session: Session, sandbox: SandboxKind): void {
  const { spec, driver, dir, evidence } = session;
  evidence.emit({
    type: "session_start",
    dir,
    host: hostname(),
    worker: session.attempt?.worker,
    resumed: session.attempt?.resumed || undefined,
    sandbox,
    supply: describeSupply(spec),
    instructionFile: driver.instructionFile,
    agent: {
      output: driver.output,
      direct: spec.agent.direct !== undefined,
      bookkeeping: unlistedFiles(session),
      controls: controlsSchema.optional().parse(spec.agent.calibration?.controls),
    },
    totalTurns: spec.suite.turns.length,
  });
}
