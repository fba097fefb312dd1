import { render, type VNode } from "preact";
import type { ComparisonData, Overview } from "../src/html/overview.ts";
import type { PageData } from "../src/html/page.ts";
import type { Address } from "./address.ts";
import { AuditPage } from "./audit-page.tsx";
import { ComparisonPage, ComparisonToCome } from "./comparison-page.tsx";
import { restoreTheme, Waiting } from "./frame.tsx";
import { isActive, Served, useLive } from "./live.tsx";
import { ask, useLoaded } from "./loading.ts";
import { useAddress } from "./place.ts";
import { RunPage } from "./run-page.tsx";
import { RunsPage } from "./site/runs-page.tsx";
import { TrendsPage } from "./site/trends-page.tsx";

function Report({ data }: { data: Overview | ComparisonData }): VNode {
  if (data.kind === "comparison") return <ComparisonPage {...data} />;
  return data.audit ? <AuditPage run={data} audit={data.audit} /> : <RunPage run={data} />;
}

function ServedReport({ run, base }: { run: string; base: string | undefined }): VNode {
  const { version, refreshMs } = useLive();
  const { data, problem } = useLoaded<Overview | ComparisonData>(
    version,
    () => (base ? ask("compare", { base, run }) : ask("run", { run })),
    () => refreshMs,
  );
  return data ? <Report data={data} /> : <Waiting problem={problem} />;
}

function SitePage(address: Address): VNode {
  const { run, base, trends } = address;
  const { isKnown, runs } = useLive();
  if (!run) return trends ? <TrendsPage {...address} /> : <RunsPage {...address} />;
  if (!isKnown) return <Waiting />;
  return base && runs.some(isActive) ? (
    <ComparisonToCome />
  ) : (
    <ServedReport run={run} base={base} />
  );
}

function Root({ data }: { data: PageData }): VNode {
  const address = useAddress();
  if (data.kind !== "site") return <Report data={data} />;
  const runs = [address.base ?? [], address.run ?? []].flat();
  return (
    <Served key={runs.join()} runs={runs}>
      <SitePage {...address} />
    </Served>
  );
}

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
restoreTheme();
render(<Root data={data} />, document.getElementById("app") as HTMLElement);
