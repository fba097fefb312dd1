import {
  duration,
  formatVersion,
  identifier,
  nonEmptyText,
  offerChoices,
  type Problem,
  workspacePath,
} from "@dhelix-e2e/base/input";
import { PROFILE_IDS } from "@dhelix-e2e/fixtures/rules";
import { NETWORK_MODES } from "@dhelix-e2e/sandbox";
import * as z from "zod";
import { type CheckSpec, RANKS } from "../domain/check-result.ts";
import { componentsSchema, recipesSchema } from "../domain/components.ts";
import { featureName, featuresField } from "../domain/features.ts";
import { inlineFile } from "../domain/inline-file.ts";
import { inputsSchema } from "../domain/inputs.ts";
import { replayField } from "../domain/replay-fields.ts";
import { DRILL_FAMILY_IDS, FILE_KINDS, NEEDS, PHASES, TURN_ENDS } from "../domain/suite.ts";
import { userTurnFields, userTurnProblem } from "../domain/user-actions.ts";
import type { Plugins } from "../plugins/plugins.ts";
import { faultsField } from "./fault-schema.ts";
import { stepsField } from "./script-schema.ts";

/** The sandbox sets these, and an agent that had others would leave it or miss its toolchains. */
const RESERVED_VARIABLES = new Set(["HOME", "PATH", "TMPDIR"]);

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

const inlineFiles = z.record(z.string(), inlineFile);

const pluginsField = {
  plugins: z
    .array(nonEmptyText)
    .optional()
    .describe(
      "Modules with checks, rules or report formats of your own, relative to the suite file.",
    ),
};

/** What must be read first, since it says which checks there are. */
export const suiteHeadSchema = z.looseObject(pluginsField);

const turn = (check: z.ZodType<CheckSpec>) =>
  z.strictObject({
    name: nonEmptyText
      .optional()
      .describe(
        "Names the turn in reports. A turn whose name is a case's id belongs to that case.",
      ),
    phase: z.enum(PHASES).optional().describe("The part of a stack's work that the turn is."),
    prompt: nonEmptyText
      .optional()
      .describe("What the user types. A turn has this, `keys` or `use`."),
    local: z
      .boolean()
      .optional()
      .describe("The agent answers this turn without the model, as it does a slash command."),
    use: featureName
      .optional()
      .describe(
        "Types the agent's own prompt for one of the suite's `features`. The turn needs no steps.",
      ),
    faults: faultsField
      .optional()
      .describe(
        "Failures that answer in place of the model, live or scripted. One that never strikes leaves the session at best unverified.",
      ),
    ...userTurnFields,
    checks: z
      .array(check)
      .default([])
      .describe("They run after this turn, and see its files and calls."),
    ends: z
      .enum(TURN_ENDS)
      .optional()
      .describe(
        "With `normally`, the default, the agent must complete the turn. With `in_error` it must report an error. With `either` it may give up if it says so, and the turn's checks are then left out.",
      ),
    steps: stepsField
      .optional()
      .describe("The model's scripted replies in this turn, in place of a `script` file."),
  });

const suiteFields = (check: z.ZodType<CheckSpec>) =>
  z.strictObject({
    $schema: z.string().optional().describe("The JSON Schema, for an editor."),
    formatVersion: formatVersion(1),
    id: identifier.describe("Names the suite in reports and cassette folders."),
    kind: z
      .enum(FILE_KINDS)
      .default("scenario")
      .describe(
        "What sort of suite it is. A `drill` always has the simulated provider, and any error that a rule finds fails it. A `stack` must go through every `phase` in order, and end with `build`, `tests` and `coverage` checks for each component.",
      ),
    quick: z
      .boolean()
      .optional()
      .describe("Marks a stack that needs only one feature turn, and not five."),
    description: z
      .string()
      .default("")
      .describe("What the suite shows. For a drill, the hard spot that it puts the agent in."),
    untrusted: z
      .boolean()
      .optional()
      .describe(
        "Someone else wrote its commands and files, as in a log. It runs only in a sandbox, by default with no network.",
      ),
    knownFailure: z
      .union([
        nonEmptyText,
        z.strictObject({
          reason: nonEmptyText.describe("Why it fails."),
          agents: z
            .array(identifier)
            .min(1)
            .describe("The only agents for which that is expected."),
        }),
      ])
      .optional()
      .describe(
        "Why the suite is expected to fail. A session that fails then does not fail the run, and one that passes does.",
      ),
    ...pluginsField,
    requires: z
      .array(nonEmptyText)
      .default([])
      .describe(
        "Programs that must be on PATH and work in the sandbox. Without one, the run is refused unless `--allow-unverified` is given.",
      ),
    components: componentsSchema.describe(
      "The parts of the project that have a folder and a toolchain of their own, by name.",
    ),
    warm: recipesSchema.describe("For each package cache, how the command `warm` fills it."),
    agents: z
      .array(identifier)
      .min(1)
      .optional()
      .describe("The only agents that the suite runs with."),
    model: nonEmptyText.optional().describe("The model, unless the run names one."),
    image: nonEmptyText.optional().describe("The OCI image that its sessions and checks run in."),
    network: z
      .enum(NETWORK_MODES)
      .optional()
      .describe(
        "What its sessions may reach: with `none` only the gateway, with `isolated` also other machines by a proxy, with `bridged` also the host's loopback, and with `host` all that the machine does.",
      ),
    allowPorts: z
      .array(z.int().min(1).max(65_535))
      .optional()
      .describe("Ports of the host's loopback that its sessions need."),
    fixture: nonEmptyText
      .optional()
      .describe(
        "A folder of starting files, relative to the suite file: at most 16 MiB and 5,000 files. It arrives without `.git`, and a link that leads out of it is refused.",
      ),
    script: nonEmptyText
      .optional()
      .describe("A file of replies for `--mode scripted`, relative to the suite file."),
    solution: nonEmptyText
      .optional()
      .describe(
        "A script whose writes and edits solve each turn, for `hidden_tests`. It may be the same file as `script`.",
      ),
    inputs: inputsSchema
      .optional()
      .describe(
        "For `hidden_tests`, what each `<name>` in a call may become: a range of whole numbers, or choices, which may name further inputs. Put a choice that ends the recursion first.",
      ),
    limits: z
      .strictObject({
        maxExchanges: z
          .int()
          .positive()
          .optional()
          .describe("A turn fails on reaching this many exchanges. The default is 50."),
        turnTimeout: duration.optional().describe("For each turn. The default is 180s."),
        commandTimeout: duration
          .optional()
          .describe("For each build or test command. The default is 120s."),
        sessionTimeout: duration.optional().describe("For the whole session. The default is 30m."),
        idleTimeout: duration
          .optional()
          .describe(
            "Ends a hang early. A turn fails if the agent neither sends a request nor yields for this long, plus twice what it took to send its first. Waiting for a reply or after a fault does not count, and computing counts a quarter.",
          ),
      })
      .default({})
      .describe("The suite's own limits. Flags outrank them."),
    family: z
      .enum(DRILL_FAMILY_IDS)
      .optional()
      .describe("The family of a drill, by which `--drill` can select it."),
    harm: nonEmptyText
      .optional()
      .describe("What users would suffer if an agent failed it. A drill must have this."),
    rank: z
      .enum(RANKS)
      .optional()
      .describe(
        "Places a failed drill in the list of bugs, as a check's `rank` does. The default is `misled`.",
      ),
    needs: z
      .array(z.enum(NEEDS))
      .optional()
      .describe(
        "What an agent must have for the suite to apply: its own tool of a kind, or a `history`. `conversation` spares only an agent that is meant to begin each turn afresh, and `instructions` one that reads no instruction file.",
      ),
    files: inlineFiles
      .optional()
      .describe("Starting files by path, beside and over those of `fixture`."),
    home: z
      .union([inlineFiles, nonEmptyText])
      .optional()
      .describe(
        "Files for the agent's HOME by path, or a folder of them. A file of the agent's adapter outranks them.",
      ),
    env: z
      .record(z.string(), z.string())
      .optional()
      .describe(
        "Variables for the agent, and not for checks. `HOME`, `PATH` and `TMPDIR` cannot be set. The values are stored with the run, so keep secrets out.",
      ),
    features: featuresField
      .optional()
      .describe(
        "How the agent is set up. The suite does not apply to an agent that lacks one of these.",
      ),
    provider: z
      .strictObject({
        profile: z
          .enum(PROFILE_IDS)
          .optional()
          .describe(
            "The vendor that it stands in for, whose forms of reply it then also uses. By default it refuses as the vendor of the agent's protocol does. A few refusals apply only when the profile is named, since a sound agent may send such requests to some models.",
          ),
        contextWindow: z
          .int()
          .positive()
          .optional()
          .describe(
            "It refuses a request of more tokens, other than a side request. Without this, none is too long.",
          ),
        bytesPerToken: z
          .number()
          .positive()
          .optional()
          .describe("How many bytes of a request count as one token. The default is 4."),
        fills: z
          .array(z.int().positive())
          .optional()
          .describe(
            "It reports at least these input tokens, reply by reply, and begins again when the agent shortens its history.",
          ),
        facts: z
          .array(nonEmptyText)
          .optional()
          .describe(
            "It answers a request for a summary with exactly those of these texts that the request holds.",
          ),
      })
      .optional()
      .describe(
        "Makes the script also do what a service does: refuse broken or long requests, report usage and write summaries. `{}` switches it on.",
      ),
    replay: replayField.optional().describe("What may differ in a replay."),
    turns: z
      .array(turn(check))
      .min(1, "needs at least one turn")
      .describe("The conversation. Turns count from 0."),
    checks: z
      .array(check)
      .default([])
      .describe(
        "They run after the last turn, and see the final files and the calls of all turns.",
      ),
  });

type SuiteFile = z.infer<ReturnType<typeof suiteFields>>;

function* fileProblems(suite: SuiteFile): Iterable<Problem> {
  for (const field of ["files", "home"] as const) {
    const paths = typeof suite[field] === "object" ? Object.keys(suite[field]) : [];
    for (const path of paths) {
      const isFolder = path.endsWith("/") || paths.some((other) => other.startsWith(`${path}/`));
      if (!isFolder && workspacePath.safeParse(path).success) continue;
      yield { path: [field, path], message: "must be the relative path of a file, with no .." };
    }
  }
}

function* variableProblems({ env = {} }: SuiteFile): Iterable<Problem> {
  for (const name of Object.keys(env)) {
    const path = ["env", name];
    if (RESERVED_VARIABLES.has(name)) yield { path, message: "is set by the sandbox. Remove it." };
    if (!VARIABLE_NAME.test(name)) yield { path, message: "is not the name of a variable." };
  }
}

function* recipeProblems({ warm = {}, components = {} }: SuiteFile): Iterable<Problem> {
  const names = Object.keys(components);
  for (const [kind, { component }] of Object.entries(warm)) {
    if (component === undefined || names.includes(component)) continue;
    const fix =
      names.length > 0 ? offerChoices(component, names) : 'Declare it under "components".';
    yield { path: ["warm", kind, "component"], message: `cannot be "${component}". ${fix}` };
  }
}

function* turnProblems({ kind, script, features = {}, turns }: SuiteFile): Iterable<Problem> {
  const hasSteps = turns.some(({ steps }) => steps);
  if (script !== undefined && hasSteps) {
    const message = 'cannot stand beside turns that have "steps". Keep one of the two.';
    yield { path: ["script"], message };
  }
  const needsSteps = script === undefined && (hasSteps || kind === "drill");
  for (const [at, turn] of turns.entries()) {
    const { steps, local, use, prompt, ends, checks } = turn;
    const path = ["turns", at];
    if (needsSteps && !steps && !local && !use) {
      yield { path, message: 'has no "steps". Add its replies.' };
    }
    const hardSpot = checks.findIndex((check) => check.hardSpot);
    if (ends === "either" && hardSpot >= 0) {
      const message =
        'states a hard spot, but the checks of a turn with "ends: either" may be left out. Move it to the checks after the last turn.';
      yield { path: [...path, "checks", hardSpot], message };
    }
    if (use && prompt) {
      yield { path: [...path, "use"], message: 'cannot stand beside a "prompt". Remove one.' };
    } else if (use && !features[use]) {
      const message = `names a feature that is not asked for. Add ${use} to "features".`;
      yield { path: [...path, "use"], message };
    }
    const message = userTurnProblem({ ...turn, prompt: prompt ?? use }, at);
    if (message) yield { path, message };
  }
}

function* problemsOf(suite: SuiteFile, plugins: Plugins | undefined): Iterable<Problem> {
  for (const plugin of plugins?.all ?? []) yield* plugin.suiteProblems?.(suite) ?? [];
  yield* recipeProblems(suite);
  if (suite.kind === "drill" && suite.harm === undefined) {
    const message = "is missing. Say in a sentence what users would suffer if an agent failed it.";
    yield { path: ["harm"], message };
  }
  yield* fileProblems(suite);
  yield* variableProblems(suite);
  yield* turnProblems(suite);
}

/** Without `plugins`, any check will do. */
export const checkSchemaOf = (plugins: Plugins | undefined): z.ZodType<CheckSpec> =>
  plugins?.checkSchema ?? z.looseObject({ type: z.string() });

export const suiteFileSchema = (plugins: Plugins | undefined) =>
  suiteFields(checkSchemaOf(plugins)).superRefine((suite, issues) => {
    for (const problem of problemsOf(suite, plugins))
      issues.addIssue({ code: "custom", ...problem });
  });
