import { render, type VNode } from "preact";
import type { PageData } from "../src/html/page.ts";
import { ComparisonPage } from "./comparison-page.tsx";
import { RunPage } from "./run-page.tsx";
import { Site } from "./site/site.tsx";
import { restoreTheme } from "./theme.ts";

function Page({ data }: { data: PageData }): VNode {
  if (data.kind === "site") return <Site />;
  return data.kind === "run" ? <RunPage run={data} /> : <ComparisonPage data={data} />;
}

// Each page restores its own place, from the address.
history.scrollRestoration = "manual";
restoreTheme();
render(
  <Page data={JSON.parse(document.getElementById("data")?.textContent ?? "")} />,
  document.getElementById("app") as HTMLElement,
);
