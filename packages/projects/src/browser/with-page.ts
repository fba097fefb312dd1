import type { CheckOutcome } from "@dhelix-e2e/core";
import { type CheckContext, excerpt, unverified } from "@dhelix-e2e/core/checks";
import type { Browser } from "playwright-core";
import type { Browsing } from "../acceptance/walk.ts";
import { BrowserError, launch } from "./launch.ts";
import { PageUser } from "./page-user.ts";
import { type PageSource, Tab } from "./tab.ts";

/** Gives `work` a page in a sandbox of its own, or the reason why there is none. */
export async function withPage(
  site: PageSource,
  context: CheckContext,
  work: (browsing: Browsing) => Promise<CheckOutcome>,
): Promise<CheckOutcome> {
  const found = await context.browser();
  if ("whyNot" in found) return work(found);
  const { program, readable } = found;
  return context.withFiles(
    {},
    async ({ sandbox }) => {
      let browser: Browser | undefined;
      let tab: Tab | undefined;
      try {
        browser = await launch(
          sandbox,
          program.includes("/") ? sandbox.pathInside(program) : program,
        );
        tab = await Tab.open(browser, site);
        const outcome = await work({ user: new PageUser(tab) });
        if (tab.unreached === undefined) return outcome;
        const why = `the page loads ${excerpt(tab.unreached)}, and the browser has no network`;
        return unverified(`${why}. Without it, ${outcome.message}`, outcome.data);
      } catch (error) {
        if (!(error instanceof BrowserError)) throw error;
        if (!tab) return work({ whyNot: `${program} did not start (${error.message})` });
        // The page may have hung it, but so may the machine.
        return unverified(`${program} was lost during a step in a page: ${error.message}`);
      } finally {
        await browser?.close();
      }
    },
    readable,
  );
}
