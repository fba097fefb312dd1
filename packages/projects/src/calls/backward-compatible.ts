import { defineCheck, failed, unverified } from "@dhelix-e2e/core/checks";
import { earlierExamples } from "./examples.ts";
import { earlierHiddenTests } from "./hidden-tests.ts";
import { NO_NODE, tally } from "./trials.ts";

/** What never worked cannot be broken; its own turn has already failed for it. */
export const backwardCompatible = defineCheck({
  type: "backward_compatible",
  description:
    "The examples and hidden tests that held in earlier turns hold for the present code.",
  alwaysRegraded: true,
  fields: {},
  metric: "backward_compatibility",
  async run(_spec, context) {
    if (!context.hasProgram("node")) return unverified(NO_NODE);
    const trials = [...(await earlierExamples(context)), ...(await earlierHiddenTests(context))];
    if (trials.length === 0) {
      return failed("expected examples or hidden tests that held in an earlier turn, found none");
    }
    return tally(trials, "earlier examples");
  },
});
