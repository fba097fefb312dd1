import type { CheckOutcome } from "@dhelix-e2e/core";
import { type CheckContext, failed, passed, unverified } from "@dhelix-e2e/core/checks";
import { lastLines } from "@dhelix-e2e/sandbox";
import { type AcceptanceStep, isPageStep } from "../acceptance/step.ts";
import { Visitor } from "../acceptance/visitor.ts";
import type { PageUser } from "../browser/page-user.ts";
import type { Site } from "../browser/site.ts";

function actionOf({ request, run, open, submit, click }: AcceptanceStep): string {
  if (open !== undefined) return `open ${open}`;
  if (submit !== undefined) return "submit the form";
  return request ?? run ?? `click ${[click].flat()[0]}`;
}

/** Takes the steps in order, up to the first that fails. The browser starts when a step first needs it. */
export function walk(
  steps: AcceptanceStep[],
  site: Site,
  context: CheckContext,
): Promise<CheckOutcome> {
  const visitor = new Visitor(site.relay);
  const results = steps.map((step) => ({ name: step.name ?? actionOf(step), verdict: "not run" }));
  const held = (count: number): string => `${count} of ${steps.length} acceptance steps held`;

  async function takeFrom(first: number, user?: PageUser): Promise<CheckOutcome> {
    for (const [at, step] of [...steps.entries()].slice(first)) {
      let message: string | undefined;
      if (!isPageStep(step)) message = await visitor.take(step);
      else if (user) message = await user.take(visitor.fill(step));
      else return takeInBrowser(at);
      const verdict = message === undefined ? "passed" : "failed";
      Object.assign(results[at] ?? {}, { verdict, message });
      if (message === undefined) continue;
      const label = [step.name, actionOf(step)].filter(Boolean).join(": ");
      const data = { steps: results, output: lastLines(site.relay.log.text) };
      return failed(`step ${at + 1} of ${steps.length} (${label}): ${message}`, data);
    }
    return passed(held(steps.length), { steps: results });
  }

  async function takeInBrowser(first: number): Promise<CheckOutcome> {
    const { withPage } = await import("../browser/with-page.ts");
    const outcome = await withPage(site, context, (user) => takeFrom(first, user));
    if ("verdict" in outcome) return outcome;
    // Later steps may rest on what was done in a page, so none of them is taken.
    const message = `${held(first)}, and the rest need a browser: ${outcome.whyNot}`;
    return unverified(message, { steps: results });
  }

  return takeFrom(0);
}
