// Opens pages in Chromium. With SCREENSHOTS=DIR, each page that is looked at is also saved there.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, vi } from "vitest";
import { sampleRun, sampleSession } from "../../../packages/reports/test/sample-run.ts";
import { launchBrowser } from "../../support/browser.ts";
import type { Project } from "../../support/project.ts";

const WIDTHS = [390, 620, 860, 1280];

export const until = (read) => expect.poll(read, { timeout: 60_000 });

function tooWide() {
  return [...document.querySelectorAll("html, .scroll, .card, .bar nav")]
    .filter((one) => one.scrollWidth > one.clientWidth + 4)
    .map((one) => `at ${innerWidth} px: ${one.textContent.slice(0, 60)}`);
}

function unreadableLabels() {
  return [...document.querySelectorAll(".charts text")]
    .filter((label) => {
      const { left, right, height } = label.getBoundingClientRect();
      const chart = label.ownerSVGElement.getBoundingClientRect();
      return height < 9 || left < chart.left || right > chart.right;
    })
    .map((label) => label.textContent);
}

/** One for all the tests of a file. */
let browser: ReturnType<typeof launchBrowser> | undefined;
afterAll(async () => (await browser)?.close());

export async function open(url: string) {
  browser ??= launchBrowser();
  const page = await (await browser).newPage({
    viewport: { width: 1280, height: 800 },
    colorScheme: "light",
  });
  onTestFinished(() => page.close());
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(url);
  const text = (selector: string) => page.locator(selector).allTextContents();

  /** Nothing may stick out of a narrow window, need scrolling sideways, or be too small to read. */
  async function look(name: string) {
    const folder = process.env.SCREENSHOTS;
    for (const width of WIDTHS) {
      await page.setViewportSize({ width, height: 800 });
      await until(() => page.evaluate(tooWide)).toEqual([]);
      await until(() => page.evaluate(unreadableLabels)).toEqual([]);
      if (folder) {
        await page.screenshot({ path: join(folder, `${name}-${width}.png`), fullPage: true });
      }
    }
    expect(errors).toEqual([]);
  }
  return { page, text, look };
}

export async function startView(project: Project, ...args: string[]) {
  const server = project.start(["view", ...args]);
  const hasStarted = () => expect(server.output.stdout + server.output.stderr).toContain("Ctrl-C");
  await vi.waitFor(hasStarted, { timeout: 60_000 });
  return { server, url: server.output.stdout.trim() };
}

/** Starts `view`, and opens the address that it prints. */
export async function serve(project: Project, ...args: string[]) {
  const view = await startView(project, ...args);
  return { ...view, ...(await open(view.url)) };
}

/** Stores a run of the night that is `night` days into the year. */
export function storeRun(project, night, samples, { label = undefined, second = 0 } = {}) {
  const createdAt = new Date(Date.UTC(2023, 0, 1 + night, 22, 0, second)).toISOString();
  const id = `${createdAt.slice(0, 10).replaceAll("-", "")}-2200${createdAt.slice(17, 19)}-000aaaa`;
  const dir = join(project.state, "runs", id);
  for (const { plan, events } of samples.map(sampleSession)) {
    mkdirSync(join(dir, "sessions", plan.id), { recursive: true });
    writeFileSync(
      join(dir, "sessions", plan.id, "events.jsonl"),
      events.map((event) => `${JSON.stringify(event)}\n`).join(""),
    );
  }
  writeFileSync(
    join(dir, "run.json"),
    JSON.stringify({ ...sampleRun(samples, id).manifest, createdAt, label }),
  );
  return id;
}
