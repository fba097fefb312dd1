import type { VNode } from "preact";
import type { ComparisonData, Overview } from "../../src/html/overview.ts";
import { ComparisonPage } from "../comparison-page.tsx";
import { ask, type Loaded, REFRESH_MS, useLoaded } from "../loading.ts";
import { useAddress } from "../navigation.ts";
import { Frame, IsServed, Notes } from "../parts.tsx";
import { RunPage } from "../run-page.tsx";
import { RunsPage } from "./runs-page.tsx";
import { TrendsPage } from "./trends-page.tsx";

function Waiting({ problem }: Loaded<unknown>): VNode {
  return (
    <Frame title="" keys={[]}>
      {problem ? <Notes notes={[problem]} /> : <p class="empty">Reading…</p>}
    </Frame>
  );
}

const isUnfinished = ({ sessions }: Overview | ComparisonData): boolean =>
  sessions.some(({ verdict }) => verdict === "unfinished");

function Run({ run, base }: { run: string; base: string | undefined }): VNode {
  const { data, problem } = useLoaded(
    run,
    () => (base ? ask<ComparisonData>("compare", { base, run }) : ask<Overview>("run", { run })),
    (loaded: Overview | ComparisonData) => (isUnfinished(loaded) ? REFRESH_MS : undefined),
  );
  if (!data) return <Waiting problem={problem} />;
  return data.kind === "run" ? <RunPage run={data} /> : <ComparisonPage data={data} />;
}

function Page(): VNode {
  const { run, base, trends } = useAddress();
  if (run) return <Run key={`${base} ${run}`} run={run} base={base} />;
  return trends ? <TrendsPage /> : <RunsPage />;
}

/** The page that `dhelix-e2e view` serves. */
export function Site(): VNode {
  return (
    <IsServed.Provider value={true}>
      <Page />
    </IsServed.Provider>
  );
}
