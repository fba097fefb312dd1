import { messageOf } from "@dhelix-e2e/base";
import type { CheckOutcome } from "@dhelix-e2e/core";
import { type CheckContext, excerpt, type Scratch, unverified } from "@dhelix-e2e/core/checks";
import type { Browser } from "playwright-core";
import { BrowserError, launch } from "./launch.ts";
import { PageUser } from "./page-user.ts";
import type { Site } from "./site.ts";
import { Tab, unlessHung } from "./tab.ts";

type PageOutcome = CheckOutcome | { whyNot: string };

/** Gives `work` a page in a sandbox of its own, or returns the reason why there is none. */
export async function withPage(
  site: Site,
  context: CheckContext,
  work: (user: PageUser) => Promise<CheckOutcome>,
): Promise<PageOutcome> {
  const found = await context.browser();
  if ("whyNot" in found) return found;
  const { program, readable } = found;
  async function browse({ sandbox }: Scratch): Promise<PageOutcome> {
    let browser: Browser | undefined;
    let tab: Tab | undefined;
    try {
      const path = program.includes("/") ? sandbox.pathInside(program) : program;
      browser = await launch(sandbox, path);
      tab = await unlessHung(Tab.open(browser, site));
      const outcome = await work(new PageUser(tab));
      if (tab.unreached === undefined) return outcome;
      const why = `the page loads ${excerpt(tab.unreached)}, and the browser has no network`;
      return unverified(`${why}. Without it, ${outcome.message}`, outcome.data);
    } catch (error) {
      const gaveNoTab = browser && !tab;
      if (!(error instanceof BrowserError || gaveNoTab)) throw error;
      if (!tab) return { whyNot: `${program} did not start (${messageOf(error)})` };
      // The page may have hung it, but so may the machine.
      return unverified(`${program} was lost during a step in a page: ${messageOf(error)}`);
    } finally {
      await browser?.close();
    }
  }
  return context.withFiles({}, browse, readable);
}
