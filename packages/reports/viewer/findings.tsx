import type { VNode } from "preact";
import { placeOf } from "../src/content/findings.ts";
import type { FindingGroup } from "../src/model/finding-groups.ts";
import { counted } from "../src/model/wording.ts";
import { sessionLink } from "./navigation.ts";
import { Command, Mark, Section, Some } from "./parts.tsx";

function Group({ group }: { group: FindingGroup }): VNode {
  const { agent, finding, harm, sessions, reproduce } = group;
  return (
    <article class="failure">
      <Mark verdict={finding.severity} />
      <div>
        <h3>
          <a href={sessionLink(sessions[0], finding.turn, finding.exchange)}>{finding.rule}</a>
          <span class="quiet">
            {agent}, {placeOf(finding)}
          </span>
          {sessions.length > 1 && <span class="tag">{counted(sessions.length, "session")}</span>}
        </h3>
        <p class="prose">
          {finding.message} {harm}
        </p>
        {finding.evidence && <pre class="prose quiet">{finding.evidence}</pre>}
        <Command label="Reproduce" line={reproduce} />
      </div>
    </article>
  );
}

export function Findings({ groups }: { groups: readonly FindingGroup[] }): VNode | null {
  if (groups.length === 0) return null;
  return (
    <Section title="Findings">
      <div class="card">
        <Some
          items={groups}
          first={5}
          noun="finding"
          show={(group) => (
            <Group key={JSON.stringify(group.finding) + group.agent} group={group} />
          )}
        />
      </div>
    </Section>
  );
}
