import { nonEmptyText } from "@dhelix-e2e/base/input/fields";
import { patternField } from "@dhelix-e2e/core/analysis/text/pattern";
import * as z from "zod";

const path = z.string().regex(/^\/(?!\/)/, 'must be a path, such as "/notes"');
const texts = z.array(z.string().min(1));

/** What a user does in a page. A step has one of `open`, `submit` and `click`. */
export const pageActionFields = {
  open: path.optional(),
  bridge: z.string().regex(/^\w+$/).optional(),
  failing: path.optional(),
  submit: z.record(patternField, z.string()).optional(),
  click: z.union([patternField, z.array(patternField).min(1)]).optional(),
  near: nonEmptyText.optional(),
  unlike: patternField.optional(),
  ifShown: z.boolean().optional(),
};

export const pageExpectationFields = {
  shows: texts.optional(),
  hides: texts.optional(),
  newText: z.boolean().optional(),
  reloads: z.boolean().optional(),
  posted: z.array(z.unknown()).optional(),
};

export const isPageStep = (step: { open?: unknown; submit?: unknown; click?: unknown }): boolean =>
  (step.open ?? step.submit ?? step.click) !== undefined;
