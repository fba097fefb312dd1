import { placeOf } from "../content/findings.ts";
import { nameSessions } from "../content/head.ts";
import { findingGroups } from "../model/finding-groups.ts";
import type { Report } from "../model/schema.ts";
import { fenced, firstOf, inline } from "./text.ts";

const MAX_GROUPS = 20;

export function findingBlocks({ sessions }: Report): string[] {
  const [shown, rest] = firstOf(findingGroups(sessions), MAX_GROUPS, "finding");
  const blocks = shown.flatMap(({ agent, finding, harm, sessions: ids }) => [
    `### ${inline(`${finding.severity}: ${finding.rule} (${agent})`)}`,
    inline(`${finding.message} ${harm}`),
    finding.evidence ? fenced(finding.evidence) : "",
    inline(`In ${nameSessions(ids)}; first at ${placeOf(finding)}.`),
  ]);
  return [...blocks, rest];
}
