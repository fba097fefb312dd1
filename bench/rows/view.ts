import { spawn } from "node:child_process";
import { once } from "node:events";
import { shipped } from "../../packages/base/src/locations.ts";
import { launchBrowser } from "../../test/support/browser.ts";
import { inTurn, median, type Row, spread, timed } from "../measure.ts";
import { deskWithRuns } from "./growth.ts";

/** From starting the command until Chromium shows the list of runs. */
export async function viewOpening(): Promise<Row[]> {
  const desk = await deskWithRuns(1000);
  const browser = await launchBrowser();
  const page = await browser.newPage();
  const open = async (): Promise<void> => {
    const env = { ...process.env, DHELIX_E2E_HOME: desk.state };
    const server = spawn(process.execPath, [shipped("bin", "dhelix-e2e.mjs"), "view"], { env });
    try {
      const [address] = await once(server.stdout, "data");
      await page.goto(`${address}`.trim());
      await page.getByRole("heading", { name: "1,000 runs" }).waitFor();
    } finally {
      server.kill();
    }
  };
  const { opening } = await inTurn(7, { opening: () => timed(open) }).finally(() =>
    browser.close(),
  );
  return [
    {
      work: "`view` with 1,000 stored runs, from the command to the page",
      ours: spread(opening, "ms"),
      baseline: "",
      result: "",
      goal: "under 1 s",
      met: median(opening) < 1000,
    },
  ];
}
