import { render, type VNode } from "preact";
import type { ComparisonData, Overview } from "../src/html/overview.ts";
import type { PageData } from "../src/html/page.ts";
import { ComparisonPage } from "./comparison-page.tsx";
import { IsServed, restoreTheme, Waiting } from "./frame.tsx";
import { ask, REFRESH_MS, useLoaded } from "./loading.ts";
import { useAddress } from "./navigation.ts";
import { RunPage } from "./run-page.tsx";
import { RunsPage } from "./site/runs-page.tsx";
import { TrendsPage } from "./site/trends-page.tsx";

function ServedRun({ run, base }: { run: string; base: string | undefined }): VNode {
  const { data, problem } = useLoaded<Overview | ComparisonData>(
    run,
    () => (base ? ask("compare", { base, run }) : ask("run", { run })),
    ({ sessions }) =>
      sessions.some(({ verdict }) => verdict === "unfinished") ? REFRESH_MS : undefined,
  );
  return data ? <Page data={data} /> : <Waiting problem={problem} />;
}

function Page({ data }: { data: PageData }): VNode {
  // Links keep the filter, so all is drawn again when the address changes.
  const address = useAddress();
  if (data.kind === "run") return <RunPage run={data} />;
  if (data.kind === "comparison") return <ComparisonPage {...data} />;
  const { run, base, trends } = address;
  if (run) return <ServedRun key={`${base} ${run}`} run={run} base={base} />;
  return trends ? <TrendsPage {...address} /> : <RunsPage {...address} />;
}

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
// Each page restores its own place, from the address.
history.scrollRestoration = "manual";
restoreTheme();
render(
  <IsServed.Provider value={data.kind === "site"}>
    <Page data={data} />
  </IsServed.Provider>,
  document.getElementById("app") as HTMLElement,
);
