import { orNothing } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import { patternField } from "@dhelix-e2e/core/checks";
import * as z from "zod";

const path = z.string().regex(/^\/(?!\/)/, 'must be a path, such as "/notes"');
const phrases = z.array(z.string().min(1));

/** What a user does in a page. A step has one of `open`, `submit` and `click`. */
const pageActionFields = {
  open: path.optional(),
  bridge: z.string().regex(/^\w+$/).optional(),
  failing: path.optional(),
  submit: z.record(patternField, z.string()).optional(),
  click: z.union([patternField, z.array(patternField).min(1)]).optional(),
  near: nonEmptyText.optional(),
  unlike: patternField.optional(),
  ifShown: z.boolean().optional(),
};

const pageExpectationFields = {
  shows: phrases.optional(),
  hides: phrases.optional(),
  newText: z.boolean().optional(),
  reloads: z.boolean().optional(),
  posted: z.array(z.unknown()).optional(),
};

export const isPageStep = (step: { open?: unknown; submit?: unknown; click?: unknown }): boolean =>
  (step.open ?? step.submit ?? step.click) !== undefined;

const isRegex = (source: string): boolean => orNothing(() => new RegExp(source)) !== undefined;

const texts = z.record(z.string(), z.string());
const regex = z.string().refine(isRegex, "is not a regular expression");
const code = z.union([z.int(), z.array(z.int()).min(1)]);

const expectation = z.strictObject({
  status: code.optional(),
  exitCode: code.optional(),
  headers: texts.optional(),
  json: z.unknown().optional(),
  length: z.int().min(0).optional(),
  equals: z.string().optional(),
  contains: phrases.optional(),
  lacks: phrases.optional(),
  matches: z.array(regex).optional(),
  stderr: phrases.optional(),
  ...pageExpectationFields,
});

const given = (...values: unknown[]): number =>
  values.filter((value) => value !== undefined).length;

export const stepSchema = z
  .strictObject({
    name: nonEmptyText.optional(),
    request: z
      .string()
      .regex(/^[A-Z]+ \/(?!\/)/, 'must be a method and a path, such as "GET /api/tasks"')
      .optional(),
    run: nonEmptyText.optional(),
    ...pageActionFields,
    headers: texts.optional(),
    json: z.unknown().optional(),
    form: texts.optional(),
    body: z.string().optional(),
    follow: z.boolean().optional(),
    expect: expectation.default({}),
    save: z.record(z.string().regex(/^\w+$/), regex).optional(),
  })
  .refine(
    ({ request, run, open, submit, click }) => given(request, run, open, submit, click) === 1,
    'needs one of "request", "run", "open", "submit" and "click"',
  )
  .refine(
    (step) =>
      Object.keys(step.expect).every(
        (key) => key === "matches" || key in pageExpectationFields === isPageStep(step),
      ),
    `expects what its kind of step cannot show. A step in a page takes ${Object.keys(pageExpectationFields).join(", ")} and matches; other steps take the rest`,
  )
  .refine(
    ({ json, form, body }) => given(json, form, body) <= 1,
    'takes only one of "json", "form" and "body"',
  )
  .refine(
    ({ run, headers, json, form, body, expect }) =>
      !run || !given(headers, json, form, body, expect.status, expect.headers),
    'runs a command, so it has no headers, body or status; use "exitCode"',
  )
  .refine(
    ({ request, expect }) => !request || !given(expect.exitCode, expect.stderr),
    'is a request, so it has no "exitCode" or "stderr"; use "status"',
  );

export type AcceptanceStep = z.infer<typeof stepSchema>;
export type Expectation = AcceptanceStep["expect"];
