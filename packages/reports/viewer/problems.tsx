// What went wrong, as a list of failures or of findings.
import { groupBy } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import { type FindingGroup, findingGroups, placeOf } from "../src/content/findings.ts";
import { troubleName } from "../src/content/session-filter.ts";
import type { Overview } from "../src/html/overview.ts";
import type { FindingReport, SessionReport } from "../src/model/schema.ts";
import { counted, describeSetup } from "../src/model/wording.ts";
import { filterLink, sessionLink } from "./address.ts";
import { Some } from "./folds.tsx";
import { Command, Mark, Prose, Section, Tag } from "./parts.tsx";

interface Problem {
  verdict: string;
  title: VNode;
  where: string;
  /** How many sessions it was in, and the link to them. */
  count: number;
  all?: string;
  text: string;
  evidence?: string;
  reproduce: string;
  rerecord?: string | null;
}

function showProblem(problem: Problem): VNode {
  const { verdict, title, where, count, all, text, evidence, reproduce, rerecord } = problem;
  const sessions = counted(count, "session");
  return (
    <article class="failure">
      <Mark verdict={verdict} />
      <div class="stack">
        <h3 class="line flow">
          {title}
          <span class="quiet">{where}</span>
          {count > 1 && <Tag>{all ? <a href={all}>{sessions}</a> : sessions}</Tag>}
        </h3>
        <p class="prose">
          <Prose text={text} />
        </p>
        {evidence && <pre class="quiet">{evidence}</pre>}
        <Command label="Reproduce" line={reproduce} />
        {rerecord && <Command label="Record again" line={rerecord} />}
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
    all: filterLink({ trouble: troubleName(finding.severity, finding.rule), agent }),
    text: `${finding.message} ${harm}`,
    evidence: finding.evidence,
    reproduce,
  }));
  return problemSection("Findings", 5, "finding", problems);
}

/** One finding on a line, which leads to its request. */
export function FindingLine({
  session,
  finding,
}: {
  session: string;
  finding: FindingReport;
}): VNode {
  const { rule, severity, turn, exchange, message, evidence } = finding;
  return (
    <div class="issue line">
      <Mark verdict={severity} />
      <div class="stack">
        <p class="prose">
          <a class="link" href={sessionLink(session, turn, exchange)}>
            {rule}, {placeOf(finding)}
          </a>{" "}
          <Prose text={message} />
        </p>
        {evidence && <pre class="quiet">{evidence}</pre>}
      </div>
    </div>
  );
}

/** Every finding of one session, by its rule. */
export function SessionFindings({ session }: { session: SessionReport }): VNode | null {
  const kinds = groupBy(findingGroups([session]), ({ finding }) => finding.rule);
  if (kinds.length === 0) return null;
  const ofRule = (rule: string) => (session.findings ?? []).filter((one) => one.rule === rule);
  return (
    <Section title="Findings">
      <div class="card">
        {kinds.map(
          ([
            {
              finding: { rule },
              harm,
            },
          ]) => (
            <div class="failure">
              <div class="stack">
                <h3>
                  <Prose text={harm} />
                </h3>
                <Some class="stack" first={5} noun="finding">
                  {ofRule(rule).map((finding) => (
                    <FindingLine session={session.id} finding={finding} />
                  ))}
                </Some>
              </div>
            </div>
          ),
        )}
      </div>
    </Section>
  );
}

/** Why some sessions say nothing of the agent. */
export function Reasons({
  title,
  lines,
}: {
  title: string;
  lines: readonly string[];
}): VNode | null {
  if (lines.length === 0) return null;
  return (
    <Section title={title}>
      <Some first={8} noun="line">
        {lines.map((line) => (
          <p class="plain quiet">
            <span>
              <Prose text={line} />
            </span>
          </p>
        ))}
      </Some>
    </Section>
  );
}
