import { existsSync } from "node:fs";
import { BROWSERS, NO_BROWSER } from "../../domain/browser.ts";
import type { Browsing } from "../acceptance/walk.ts";
import type { CheckContext } from "../kit/check.ts";
import { BrowserError, DevTools } from "./devtools.ts";
import { PageUser } from "./page-user.ts";
import { type Site, Tab } from "./tab.ts";

/** Where Google's build lies, outside what a sandbox shows. */
const CHROME_FOLDER = "/opt/google/chrome";

/** Gives `work` a page in a sandbox of its own, or the reason why there is none. */
export async function withPage<T>(
  site: Site,
  context: CheckContext,
  work: (browsing: Browsing) => Promise<T>,
): Promise<T> {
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
      } finally {
        await tools.close();
      }
    },
    [CHROME_FOLDER].filter(existsSync),
  );
}
