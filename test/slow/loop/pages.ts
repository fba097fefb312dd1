// Opens pages in Chromium. With SCREENSHOTS=DIR, each page that is looked at is also saved there.
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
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

export async function open(url: string) {
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    colorScheme: "light",
  });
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

/** Starts `view`, and opens the address that it prints. */
export async function serve(project: Project, ...args: string[]) {
  const server = project.start(["view", ...args]);
  await until(() => server.output.stdout + server.output.stderr).toContain("Ctrl-C");
  const url = server.output.stdout.trim();
  return { server, url, ...(await open(url)) };
}
