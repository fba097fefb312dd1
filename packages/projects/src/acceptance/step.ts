import { orNothing } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import { patternField } from "@dhelix-e2e/core/checks";
import * as z from "zod";

const path = z.string().regex(/^\/(?!\/)/, 'must be a path, such as "/notes"');
const phrases = z.array(z.string().min(1));

/** What a user does in a page. A step has one of `open`, `submit` and `click`. */
const pageActionFields = {
  open: path.optional().describe("Opens this path in a browser."),
  bridge: z
    .string()
    .regex(/^\w+$/)
    .optional()
    .describe("With `open`, gives the page `window.NAME.postMessage` under this name."),
  failing: path.optional().describe("With `open`, requests under this path get a 500."),
  submit: z
    .record(patternField, z.string())
    .optional()
    .describe(
      "Fills a form and submits it. A key is a pattern for a field's label, name or placeholder. If none matches, the next field that can take the value gets it.",
    ),
  click: z
    .union([patternField, z.array(patternField).min(1)])
    .optional()
    .describe(
      "Clicks the control whose text, label or class matches. In a list, the most wanted comes first.",
    ),
  near: nonEmptyText.optional().describe("With `click`, text in the control's row."),
  unlike: patternField.optional().describe("With `click`, rules out the controls that match."),
  ifShown: z.boolean().optional().describe("With `click`, the control may be absent."),
};

const pageExpectationFields = {
  shows: phrases.optional().describe("Texts that the page must show, in any letter case."),
  hides: phrases.optional().describe("Texts that it must not show."),
  newText: z
    .boolean()
    .optional()
    .describe(
      "Whether the page or a dialog shows a line that was there neither before the step nor while a failing request waited.",
    ),
  reloads: z.boolean().optional().describe("Whether the page was loaded again."),
  posted: z
    .array(z.unknown())
    .optional()
    .describe("All that the bridge has got since the page was opened."),
};

export const isPageStep = (step: { open?: unknown; submit?: unknown; click?: unknown }): boolean =>
  (step.open ?? step.submit ?? step.click) !== undefined;

const isRegex = (source: string): boolean => orNothing(() => new RegExp(source)) !== undefined;

const texts = z.record(z.string(), z.string());
const regex = z.string().refine(isRegex, "is not a regular expression");
const code = z.union([z.int(), z.array(z.int()).min(1)]);

const expectation = z.strictObject({
  status: code
    .optional()
    .describe("The response's status, or a list of those allowed. The default is any 2xx."),
  exitCode: code
    .optional()
    .describe("The command's exit code, or a list of those allowed. The default is 0."),
  headers: texts.optional().describe("Texts that the response's headers must contain, by name."),
  json: z
    .unknown()
    .optional()
    .describe(
      "Part of the JSON. Each listed item needs its own match, in any order, and `[]` means empty.",
    ),
  length: z.int().min(0).optional().describe("The length of a JSON array."),
  equals: z.string().optional().describe("The whole body or output, trimmed."),
  contains: phrases.optional().describe("Texts that the body or output must hold."),
  lacks: phrases.optional().describe("Texts that it must not hold."),
  matches: z
    .array(regex)
    .optional()
    .describe("Regular expressions that the body, the output or the page must match."),
  stderr: phrases.optional().describe("Texts that the command's standard error must hold."),
  ...pageExpectationFields,
});

const given = (...values: unknown[]): number =>
  values.filter((value) => value !== undefined).length;

export const stepSchema = z
  .strictObject({
    name: nonEmptyText.optional().describe("Names the step in messages."),
    request: z
      .string()
      .regex(/^[A-Z]+ \/(?!\/)/, 'must be a method and a path, such as "GET /api/tasks"')
      .optional()
      .describe(
        "A method and a path, such as `GET /api/tasks`. A step has one of `request`, `run`, `open`, `submit` and `click`.",
      ),
    run: nonEmptyText.optional().describe("A shell line. It needs no `start`."),
    ...pageActionFields,
    headers: texts.optional().describe("The request's headers."),
    json: z.unknown().optional().describe("The request's body, as JSON."),
    form: texts.optional().describe("The request's body, as a form."),
    body: z.string().optional().describe("The request's body, as text."),
    follow: z.boolean().optional().describe("Follows redirects, on the same server."),
    expect: expectation.default({}).describe("What must hold after the step."),
    save: z
      .record(z.string().regex(/^\w+$/), regex)
      .optional()
      .describe(
        "Names values for later steps. Each is a path such as `$.items[0].id`, or else a regular expression's first group.",
      ),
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
