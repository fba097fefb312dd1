/** What is known of an agent, as data. An adapter, an agent file and calibration all say it in the same fields. */

import { defined } from "@dhelix-e2e/base";
import { formatVersion } from "@dhelix-e2e/base/input";
import {
  type AgentContext,
  type AgentDriver,
  type AgentInstall,
  controlsSchema,
  type Featured,
  TOOL_NEEDS,
  type ToolNames,
} from "@dhelix-e2e/core";
import { joinDialects } from "@dhelix-e2e/fixtures";
import { thawCalibration } from "@dhelix-e2e/fixtures/cassette";
import { WIRE_IDS } from "@dhelix-e2e/fixtures/wire";
import * as z from "zod";
import { failedInKnownForm, failedUncalibrated, KNOWN_FORMS } from "../dialects/known.ts";
import { withReplyForm } from "../dialects/reply-forms.ts";
import { rulesOf, type ToolTable, tableDialect } from "../dialects/table.ts";
import { toolTableOf } from "../dialects/tools.ts";
import { failingOn } from "../drivers/failures.ts";
import { OUTPUT_PROTOCOLS } from "../drivers/registry.ts";
import { agentFileSchema, habitFields } from "./schema.ts";

export const DEFAULT_INSTRUCTION_FILE = "DHELIX.md";

/** The fields of an agent file that describe the agent, and do not launch it. Parsing drops all others. */
export const traitsSchema = z
  .object(agentFileSchema.shape)
  .pick({ tools: true, toolNames: true, instructionFile: true, userCan: true })
  .extend(habitFields)
  .partial();
export type Traits = z.input<typeof traitsSchema>;

/** `AgentInstall.calibration`. Its `controls` are samples of the agent's output, and belong in no agent file. */
export const calibrationSchema = traitsSchema.extend({
  formatVersion: formatVersion(1),
  wire: z.enum(WIRE_IDS).optional(),
  /** The instruction files that reached the model. */
  readsInstructions: z.array(z.string()).optional(),
  /** Unknown tools that were not called, because the sandbox had a network. */
  untriedTools: z.array(z.string()).optional(),
  controls: controlsSchema.optional(),
});
export type Calibration = z.input<typeof calibrationSchema>;

/** How an adapter or an agent file launches its agent, and what it says of it. */
export interface Launcher extends Pick<AgentDriver, "wire" | "output" | "means" | "features"> {
  traits: Traits;
  /** An adapter's own rules for tools. Unlike those in `traits`, they do not make calibration try the others. */
  tools?: Traits["tools"];
  start(context: AgentContext, agent: Featured): ReturnType<AgentDriver["start"]>;
  /** Neither its command nor its output names a conversation, so it may be meant to begin each turn afresh. */
  mayBeOneShot?: boolean;
}

/** One that comes from a cassette has `failureForms` in place of a pattern. */
export const calibrationOf = (install: AgentInstall): z.output<typeof calibrationSchema> =>
  calibrationSchema.parse(
    install.calibration?.failureForms
      ? thawCalibration(install.calibration)
      : (install.calibration ?? {}),
    { jitless: true },
  );

/** What is said outranks what was found: field by field, and in `tools` and `failure` entry by entry. */
export function layOver(found: Traits, said: Traits): z.output<typeof traitsSchema> {
  const merged = {
    ...found,
    ...defined(said),
    // A script takes the first tool that fits, so those that are said also come first.
    tools: { ...said.tools, ...found.tools, ...said.tools },
    failure: { ...found.failure, ...defined(said.failure) },
  };
  // Compiling a schema takes longer than it saves on one value.
  return traitsSchema.parse(merged, { jitless: true });
}

const patternOf = (source?: string): RegExp | undefined =>
  source === undefined ? undefined : new RegExp(source, "m");

/** For each kind, the first of these tools that does it. A patch writes and edits for an agent that has nothing else. */
function namesByKind(names: readonly string[], table: ToolTable): ToolNames {
  const first = (kind: string): string | undefined =>
    names.find((name) => rulesOf(table, name).some((rule) => rule.kind === kind));
  const found = Object.fromEntries(TOOL_NEEDS.map((kind) => [kind, first(kind)]));
  return { write: first("patch"), edit: first("patch"), ...defined(found) };
}

export function driverOf(
  { traits: said, tools: adapted, mayBeOneShot, ...launcher }: Launcher,
  install: AgentInstall,
): AgentDriver {
  const calibration = calibrationOf(install);
  const traits = layOver(calibration, said);
  const { failure, usesTools, summaries, summaryTags, context, background } = traits;
  const own = { ...adapted, ...traits.tools };
  const table = toolTableOf(own);
  // Calibration notes only the tools that are not known by name, and its controls name the others.
  const called = calibration.controls?.results.map(({ step }) => step.split(" ")[0] ?? "") ?? [];
  const names = [...Object.keys(own), ...called];
  const toolNames = { ...namesByKind(names, table), ...traits.toolNames };
  const delegates = toolNames.delegate
    ? [...(traits.delegates ?? []), toolNames.delegate]
    : traits.delegates;
  const features = { ...(toolNames.delegate && { delegate: {} }), ...launcher.features };
  const otherwise = install.calibration ? failedInKnownForm : failedUncalibrated;
  const forms = { usesTools, summaries, summaryTags, context, delegates, background };
  return {
    ...launcher,
    features,
    toolNames,
    instructionFile: traits.instructionFile ?? DEFAULT_INSTRUCTION_FILE,
    lacksInstructionFile: traits.instructionFile === undefined,
    tools: withReplyForm(tableDialect(table, patternOf(failure?.tool), otherwise), traits),
    keepsHistory: traits.keepsHistory ?? false,
    // Any other agent that is only found to forget has lost its history to a bug.
    beginsAfresh: (mayBeOneShot ? traits : said).keepsHistory === false,
    bookkeeping: traits.bookkeeping,
    dialect: joinDialects(KNOWN_FORMS, { ...forms, upkeep: traits.sideRequests }),
    banner: traits.banner,
    keepsCommands: traits.keepsCommands,
    reportsUsage: OUTPUT_PROTOCOLS.find(({ id }) => id === launcher.output)?.reportsUsage,
    obeysWindow: traits.obeysWindow,
    repliesThroughModel: traits.reply === "model",
    start: (session) =>
      failingOn(patternOf(failure?.turn), session, (watched) =>
        launcher.start(watched, { features, toolNames }),
      ),
  };
}
