import { groupBy, unique } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import { toneOf } from "../src/content/table.ts";
import type { Overview, SessionRow } from "../src/html/overview.ts";
import type { GroupStatistics, Setup } from "../src/model/schema.ts";
import { setupOf } from "../src/model/sessions.ts";
import {
  describeApart,
  describeModel,
  describeSetup,
  NOTHING,
  percent,
  rangeOf,
} from "../src/model/wording.ts";
import { sessionLink } from "./navigation.ts";
import { Interval, Mark, type Parent, Section } from "./parts.tsx";

const MAX_TILES = 120;

const keyOf = (suite: string, setup: Setup): string => JSON.stringify([suite, setupOf(setup)]);

/** Only live sessions get a percentage; others get their count. */
export function Rate({ group, children }: Parent & { group: GroupStatistics }): VNode {
  const { passRate, counts, trials } = group;
  return (
    <div class="result">
      <p>
        <strong>{passRate ? percent(passRate.value) : `${counts.passed}/${trials}`}</strong>
        <span class="quiet">
          {[passRate ? `${counts.passed} of ${trials}` : "passed", describeApart(group)]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {passRate && <span class="quiet range">{rangeOf(passRate)}</span>}
      </p>
      {passRate && <Interval rate={passRate} />}
      {children}
    </div>
  );
}

function Result({
  group,
  sessions,
}: {
  group: GroupStatistics;
  sessions: readonly SessionRow[];
}): VNode {
  const [only, another] = sessions;
  if (only && !another) {
    return (
      <a class="single" href={sessionLink(only.id)}>
        <Mark verdict={only.verdict} /> {only.verdict}{" "}
        <span class="quiet">{only.checks} checks</span>
      </a>
    );
  }
  return (
    <Rate group={group}>
      <div class="tiles">
        {sessions.slice(0, MAX_TILES).map(({ id, verdict }) => (
          <a
            key={id}
            class={`tile ${toneOf(verdict)}`}
            href={sessionLink(id)}
            tabIndex={-1}
            title={`${id}: ${verdict}`}
          >
            <span class="unseen">
              {id}: {verdict}
            </span>
          </a>
        ))}
        {sessions.length > MAX_TILES && <span class="quiet">+{sessions.length - MAX_TILES}</span>}
      </div>
    </Rate>
  );
}

/** Suites down, agents and models across. */
export function Grid({ run: { statistics, sessions } }: { run: Overview }): VNode {
  const setups = groupBy(statistics, setupOf).map(([first]) => first);
  const groups = new Map(statistics.map((group) => [keyOf(group.suite, group), group]));
  const members = new Map(
    groupBy(sessions, (row) => keyOf(row.suite, row)).map((rows) => [
      keyOf(rows[0].suite, rows[0]),
      rows,
    ]),
  );
  const hasRates = statistics.some(({ passRate, trials }) => passRate && trials > 1);
  return (
    <Section
      title="Suites"
      aside={hasRates && <span class="quiet">Pass rates with 95% intervals</span>}
    >
      <div class="card scroll">
        <table class="grid stacked">
          <thead>
            <tr>
              <th scope="col">Suite</th>
              {setups.map((setup) => (
                <th key={keyOf("", setup)} scope="col">
                  <strong>{setup.agent}</strong> {describeModel(setup)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {unique(statistics.map(({ suite }) => suite)).map((suite) => (
              <tr key={suite}>
                <th scope="row">{suite}</th>
                {setups.map((setup) => {
                  const key = keyOf(suite, setup);
                  const group = groups.get(key);
                  return (
                    <td key={key} data-label={describeSetup(setup)}>
                      {group ? (
                        <Result group={group} sessions={members.get(key) ?? []} />
                      ) : (
                        <span class="quiet">{NOTHING}</span>
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}
