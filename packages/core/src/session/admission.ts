import { SessionStop } from "../domain/stop.ts";
import type { Suite } from "../domain/suite.ts";
import type { Confinement } from "../toolchains/confinement.ts";
import { describeLacks, lacksOf, requirementResults, without } from "../toolchains/needs.ts";
import type { Evidence } from "./evidence/evidence.ts";

/**
 * A worker may lack what the machine that planned the run has, so a session looks again before it spends anything.
 * Returns the confinement without the programs that do not work.
 */
export async function admitToolchains(
  suite: Suite,
  confinement: Confinement,
  { allowUnverified }: { allowUnverified: boolean },
  evidence: Evidence,
): Promise<Confinement> {
  const lacks = await lacksOf(suite, confinement);
  if (lacks.length === 0) return confinement;
  const message = describeLacks(new Map([[suite.id, lacks]]));
  if (!allowUnverified) throw new SessionStop("unverified", message);
  evidence.emit({ type: "notice", level: "warning", message });
  for (const result of requirementResults(suite, lacks)) {
    evidence.emit({ type: "check", turn: null, result });
  }
  return without(lacks, confinement);
}
