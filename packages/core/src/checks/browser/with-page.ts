import { existsSync } from "node:fs";
import { BROWSERS, NO_BROWSER } from "../../domain/browser.ts";
import type { CheckOutcome } from "../../domain/check-result.ts";
import type { Browsing } from "../acceptance/walk.ts";
import { type CheckContext, unverified } from "../kit/check.ts";
import { BrowserError, DevTools } from "./devtools.ts";
import { PageUser } from "./page-user.ts";
import { type Site, Tab } from "./tab.ts";

/** Where Google's build lies, outside what a sandbox shows. */
const CHROME_FOLDER = "/opt/google/chrome";

/** Gives `work` a page in a sandbox of its own, or the reason why there is none. */
export async function withPage(
  site: Site,
  context: CheckContext,
  work: (browsing: Browsing) => Promise<CheckOutcome>,
): Promise<CheckOutcome> {
  if (context.browser === "off") return work({ whyNot: "the browser is switched off" });
  const program = BROWSERS.find(context.hasProgram);
  if (program === undefined) return work({ whyNot: NO_BROWSER });
  return context.withFiles(
    {},
    async ({ sandbox }) => {
      const tools = new DevTools(sandbox, program);
      try {
        const browsing = await Tab.open(tools, site).then(
          (tab): Browsing => ({ user: new PageUser(tab) }),
          (error: unknown): Browsing => {
            if (!(error instanceof BrowserError)) throw error;
            return { whyNot: `${program} did not start (${error.message})` };
          },
        );
        return await work(browsing);
      } catch (error) {
        if (!(error instanceof BrowserError)) throw error;
        // The page may have hung it, but so may the machine.
        return unverified(`${program} was lost during a step in a page: ${error.message}`);
      } finally {
        await tools.close();
      }
    },
    [CHROME_FOLDER].filter(existsSync),
  );
}
