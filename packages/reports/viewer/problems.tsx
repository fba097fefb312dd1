// What went wrong, as a list of failures or of findings.
import type { VNode } from "preact";
import { type FindingGroup, placeOf } from "../src/content/findings.ts";
import type { Overview } from "../src/html/overview.ts";
import { counted, describeSetup } from "../src/model/wording.ts";
import { sessionLink } from "./navigation.ts";
import { Command, Mark, Section, Some, Tag } from "./parts.tsx";

interface Problem {
  verdict: string;
  title: VNode;
  where: string;
  /** How many sessions it was in. */
  count: number;
  text: string;
  evidence?: string;
  reproduce: string;
}

function showProblem({ verdict, title, where, count, text, evidence, reproduce }: Problem): VNode {
  return (
    <article class="failure">
      <Mark verdict={verdict} />
      <div class="stack">
        <h3 class="line flow">
          {title}
          <span class="quiet">{where}</span>
          {count > 1 && <Tag>{counted(count, "session")}</Tag>}
        </h3>
        <p class="prose">{text}</p>
        {evidence && <pre class="quiet">{evidence}</pre>}
        <Command label="Reproduce" line={reproduce} />
      </div>
    </article>
  );
}

function problemSection(
  title: string,
  first: number,
  noun: string,
  problems: Problem[],
): VNode | null {
  if (problems.length === 0) return null;
  return (
    <Section title={title}>
      <Some first={first} noun={noun}>
        {problems.map(showProblem)}
      </Some>
    </Section>
  );
}

export function Failures({ failures }: Pick<Overview, "failures">): VNode | null {
  const problems = failures.map((one) => {
    const title = <a href={sessionLink(one.id)}>{`${one.suite} ${one.verdict}`}</a>;
    return { ...one, title, where: describeSetup(one), text: one.problem };
  });
  const isAnyFailure = failures.some(({ verdict }) => verdict !== "unverified");
  return problemSection(isAnyFailure ? "Failures" : "Unverified", 3, "failure", problems);
}

export function Findings({ groups }: { groups: readonly FindingGroup[] }): VNode | null {
  const problems = groups.map(({ agent, finding, harm, sessions, reproduce }) => ({
    verdict: finding.severity,
    title: <a href={sessionLink(sessions[0], finding.turn, finding.exchange)}>{finding.rule}</a>,
    where: `${agent}, ${placeOf(finding)}`,
    count: sessions.length,
    text: `${finding.message} ${harm}`,
    evidence: finding.evidence,
    reproduce,
  }));
  return problemSection("Findings", 5, "finding", problems);
}
