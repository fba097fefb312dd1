import { render } from "preact";
import type { PageData } from "../src/html/page.ts";
import { ComparisonPage } from "./comparison-page.tsx";
import { RunPage } from "./run-page.tsx";
import { restoreTheme } from "./theme.ts";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");

document.title = `${data.kind === "run" ? `${data.verdict} · ${data.runId}` : data.answer} · dhelix-e2e`;
restoreTheme();
render(
  data.kind === "run" ? <RunPage run={data} /> : <ComparisonPage comparison={data} />,
  document.getElementById("app") as HTMLElement,
);
