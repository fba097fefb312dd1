import type { CheckOutcome } from "@dhelix-e2e/core";
import { failed, passed, unverified } from "@dhelix-e2e/core/checks";
import { lastLines } from "@dhelix-e2e/sandbox";
import type { RelayClient } from "./relay-client.ts";
import type { AcceptanceStep } from "./step.ts";
import { isPageStep } from "./step.ts";
import { Visitor } from "./visitor.ts";

/** Takes a step in a page, and says what went wrong, if anything. */
interface StepTaker {
  take(step: AcceptanceStep): Promise<string | undefined>;
}

export type Browsing = { user: StepTaker } | { whyNot: string };

/** Keeps a page open for as long as `work` lasts. */
type WithPage = (work: (browsing: Browsing) => Promise<CheckOutcome>) => Promise<CheckOutcome>;

function actionOf({ request, run, open, submit, click }: AcceptanceStep): string {
  if (open !== undefined) return `open ${open}`;
  if (submit !== undefined) return "submit the form";
  return request ?? run ?? `click ${[click].flat()[0]}`;
}

/** Takes the steps in order, up to the first that fails. */
export class Walk {
  private readonly visitor: Visitor;
  private readonly results: { name: string; verdict: string; message?: string }[];

  constructor(
    private readonly steps: readonly AcceptanceStep[],
    private readonly relay: RelayClient,
  ) {
    this.visitor = new Visitor(relay);
    this.results = steps.map((step) => ({ name: step.name ?? actionOf(step), verdict: "not run" }));
  }

  async through(withPage: WithPage): Promise<CheckOutcome> {
    const { length } = this.steps;
    const firstPage = this.steps.findIndex(isPageStep);
    const failure = await this.take(0, firstPage < 0 ? length : firstPage);
    if (failure || firstPage < 0) return failure ?? this.allHeld();
    return withPage(async (browsing) => {
      if ("whyNot" in browsing) return this.withoutPages(firstPage, browsing.whyNot);
      return (await this.take(firstPage, length, browsing.user)) ?? this.allHeld();
    });
  }

  private async take(
    from: number,
    to: number,
    user?: StepTaker,
  ): Promise<CheckOutcome | undefined> {
    for (const [at, step] of [...this.steps.entries()].slice(from, to)) {
      const message =
        user && isPageStep(step)
          ? await user.take(this.visitor.fill(step))
          : await this.visitor.take(step);
      const verdict = message === undefined ? "passed" : "failed";
      Object.assign(this.results[at] ?? {}, { verdict, message });
      if (message === undefined) continue;
      const label = [step.name, actionOf(step)].filter(Boolean).join(": ");
      const data = { steps: this.results, output: lastLines(this.relay.log.text) };
      return failed(`step ${at + 1} of ${this.steps.length} (${label}): ${message}`, data);
    }
    return undefined;
  }

  private allHeld(): CheckOutcome {
    const { length } = this.steps;
    return passed(`${length} of ${length} acceptance steps held`, { steps: this.results });
  }

  /** Later steps may rest on what was done in a page, so none of them is taken. */
  private withoutPages(held: number, why: string): CheckOutcome {
    return unverified(
      `${held} of ${this.steps.length} acceptance steps held, and the rest need a browser: ${why}`,
      { steps: this.results },
    );
  }
}
