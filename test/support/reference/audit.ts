// The pages of what the audit tries: drills, laws and rules.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { SUBJECTS } from "../../../packages/audit/src/laws/all.ts";
import { CASES_OF_DRILL, QUICK_DRILLS } from "../../../packages/audit/src/laws/drills.ts";
import { LAWS, type Subject } from "../../../packages/audit/src/search/subject.ts";
import { DRILL_FAMILY_IDS } from "../../../packages/core/src/domain/suite.ts";
import { harmOf, RULE_IDS, rankOf } from "../../../packages/fixtures/src/rules/catalog.ts";
import { RULE_DESCRIPTIONS } from "../../../packages/fixtures/src/rules/descriptions.ts";
import { REPO } from "../project.ts";
import { blocks, code, codes, page, prose } from "./markdown.ts";

const RANKS = "A [rank](checks.md#fields-of-every-check) places a failure in the list of bugs.";

const facts = (entries: Record<string, string | undefined | false>): string =>
  Object.entries(entries)
    .filter(([, value]) => value)
    .map(([label, value]) => `- ${label}: ${value}`)
    .join("\n");

const drillSection = ({ id, description, harm, rank, needs }): string =>
  blocks(
    `### ${id}`,
    prose(description),
    facts({
      Harm: prose(harm),
      Rank: rank && code(rank),
      Needs: needs && codes(needs),
      "Replaced by": CASES_OF_DRILL[id] && codes(CASES_OF_DRILL[id]),
    }),
  );

export function drillsPage(): string {
  const folder = join(REPO, "suites/drills");
  const drills = readdirSync(folder)
    .sort()
    .map((name) => parse(readFileSync(join(folder, name), "utf8"), { merge: true }));
  return page(
    "Drills",
    "A drill is a small suite that puts an agent in one hard spot. `--drill` takes ids, families or `all`. The audit leaves out a drill that cases of a [law](laws.md) replace, unless `--drill` names it.",
    `${RANKS} Unless a drill or its check gives one, it is \`misled\`. \`audit --quick\` runs ${codes(QUICK_DRILLS)}.`,
    DRILL_FAMILY_IDS.map((family) => [
      `## Family ${family}`,
      ...drills.filter((drill) => drill.family === family).map(drillSection),
    ]),
  );
}

function subjectSection({ id, harm, rank, traits, slow }: Subject): string {
  const groups = traits.map((group) => `\n  - ${codes(Object.keys(group))}`);
  return blocks(
    `### ${id}`,
    facts({
      Harm: prose(harm),
      Rank: code(rank),
      "Only with `--deep`": slow === "all" ? "all of it" : slow && codes(slow),
      Traits: groups.length > 0 && `at most one from each line${groups.join("")}`,
    }),
  );
}

export const lawsPage = (): string =>
  page(
    "Laws",
    "The audit tries each law on its subjects. A case is a subject with some traits, as in `edit+two-lines+crlf`. `--law` takes laws, subjects or cases.",
    RANKS,
    Object.entries(LAWS).map(([law, statement]) => [
      `## Law ${law}`,
      statement,
      ...SUBJECTS.filter((subject) => subject.law === law).map(subjectSection),
    ]),
  );

export const rulesPage = (): string =>
  page(
    "Rules",
    `Rules look at the requests that an agent sends. An error fails a drill and the check [\`no_findings\`](checks.md#no_findings). ${RANKS}`,
    RULE_IDS.map((id) => [
      `## ${id}`,
      facts({
        "Fires when": RULE_DESCRIPTIONS[id].firesWhen,
        Harm: harmOf(id),
        "Worst severity": code(RULE_DESCRIPTIONS[id].severity),
        Rank: code(rankOf(id)),
      }),
    ]),
  );
