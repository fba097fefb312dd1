import { LEFT_OUT_REASONS, MODES, RANKS, STEP_CHATS, SUITE_KINDS } from "@dhelix-e2e/core";
import { SEVERITIES } from "@dhelix-e2e/fixtures/rules";
import * as z from "zod";
import { ANSWERS, REPORT_FORMAT_VERSION, STANDINGS } from "./constants.ts";

const count = z.int().nonnegative();
const share = z.number().min(0).max(1);
const standing = z.enum(STANDINGS);

const source = z
  .enum([...MODES, "mixed"])
  .describe(
    "Where replies came from. `mixed` is a replay that went live. Only `live` measures a model.",
  );

const check = z.object({
  type: z.string(),
  name: z.string().optional(),
  metric: z.string().optional(),
  verdict: z.enum(["passed", "failed", "unverified"]),
  advisory: z.boolean().optional().describe("It never decides the session's verdict."),
  hardSpot: z.boolean().optional().describe("It says whether the hard spot was reached."),
  case: z.string().optional().describe("The case that it judges, in a drill that holds several."),
  symptom: z.string().optional().describe("How it failed, if it can in several ways."),
  rank: z.enum(RANKS).optional(),
  message: z.string(),
  data: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The evidence; its fields depend on `type`."),
});

const finding = z.object({
  turn: count,
  exchange: count,
  field: z.string(),
  summary: z.string(),
  diff: z.string(),
});

const ruleFinding = z.object({
  rule: z.string(),
  severity: z.enum(SEVERITIES),
  turn: count,
  exchange: count,
  message: z.string(),
  evidence: z.string().optional(),
});

const agentCost = z.object({
  fixedTokens: count.describe("The system prompt and tools of the first request, estimated."),
  followedSize: count.describe("Characters in the requests that another followed."),
  repeatedSize: count.describe("Of those, how many the next request began with."),
  cacheableShare: share.nullable(),
});

const usage = z.object({
  inputTokens: count
    .nullable()
    .describe("Includes cached tokens. Null when a reply did not state its usage."),
  outputTokens: count.nullable(),
  cachedTokens: count.nullable(),
  costUsd: z
    .number()
    .nullable()
    .describe("Of live replies. Null when a price or a usage is unknown."),
  durationMs: z.number().nullable(),
});

const turn = z.object({
  name: z.string(),
  status: z.enum(["running", "completed", "failed"]),
  exchanges: count,
  instructionReads: count,
  usage,
  checks: z.array(check),
});

const cassetteOrigin = z.object({
  replies: z.enum(["live", "script"]),
  model: z.string(),
  agent: z.string(),
  agentVersion: z.string(),
  image: z.string().optional(),
  recordedAt: z.string(),
  accepted: z.object({ agentVersion: z.string(), acceptedAt: z.string() }).optional(),
  forkedFrom: z
    .object({ model: z.string(), replies: z.enum(["live", "script"]), turn: count })
    .optional(),
});

const replies = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("live"), model: z.string(), endpoint: z.string() }),
  z.object({ kind: z.literal("cassette"), path: z.string(), origin: cassetteOrigin }),
  z.object({ kind: z.literal("script") }),
]);

const judgement = z.object({
  model: z.string(),
  replies: z.enum(["live", "cassette"]),
  score: z.number().nullable(),
  ratings: z.array(
    z.object({
      criterion: z.string(),
      rating: z.number().nullable(),
      reason: z.string(),
      cites: z.array(z.string()),
    }),
  ),
  costUsd: z.number().nullable().optional().describe("It is part of the session's cost."),
  problem: z.string().optional(),
});

const wentLive = z.object({
  reason: z.string(),
  turn: count,
  exchange: count,
  model: z.string(),
  endpoint: z.string(),
  divergence: finding.optional(),
});

const setup = { agent: z.string(), model: z.string(), source };

const session = z.object({
  id: z.string(),
  suite: z.string(),
  suiteDigest: z
    .string()
    .nullable()
    .describe("Of the suite's prompts, checks, limits and starting files."),
  kind: z.enum(SUITE_KINDS),
  ...setup,
  agentVersion: z.string(),
  image: z.string().optional().describe("The digest of the image that it ran in."),
  mode: z.enum(MODES),
  repeat: count,
  verdict: standing,
  cause: z.enum(["upstream", "harness"]).nullable(),
  message: z.string(),
  notApplicable: z
    .string()
    .optional()
    .describe("Why the suite does not apply to the agent. The verdict is then `unverified`."),
  knownFailure: z
    .string()
    .optional()
    .describe(
      "Why its suite was expected to fail. The verdict is then `failed`, but the run's is not.",
    ),
  reward: z
    .number()
    .optional()
    .describe("Of a Harbor task. Absent when the agent had no fair try."),
  leftOut: z
    .enum(LEFT_OUT_REASONS)
    .optional()
    .describe("Why the Harbor task says nothing about any agent."),
  stepChats: z
    .enum(STEP_CHATS)
    .optional()
    .describe("Whether the steps of a Harbor task were one conversation."),
  digest: z.string(),
  dir: z.string().nullable().describe("The evidence folder, on `host`."),
  host: z.string().nullable(),
  worker: z.string().nullable().describe("The daemon that ran it, if one did."),
  sandbox: z.string().nullable(),
  replies: replies.nullable(),
  upstreamType: z.string().nullable(),
  wentLive: wentLive.nullable(),
  resumed: z
    .boolean()
    .describe("An earlier attempt was cut short, and this one replayed its journal."),
  journalDiverged: z.boolean(),
  stoppedBy: z
    .enum(["time_limit", "crash"])
    .optional()
    .describe("Set when the agent failed by running out of time or by crashing."),
  reproduce: z.string(),
  rerecord: z.string().nullable(),
  warnings: z.array(z.string()).describe("Such as what translation between protocols dropped."),
  divergence: finding.nullable(),
  drift: z.array(finding),
  findings: z
    .array(ruleFinding)
    .optional()
    .describe("What the rules found in the agent's requests."),
  agentCost: agentCost.optional(),
  drill: z
    .object({
      family: z.string().optional(),
      description: z.string(),
      harm: z.string(),
      rank: z.enum(RANKS).optional(),
      cases: z.array(z.string()).optional(),
      secondRun: z
        .object({
          verdict: standing,
          unsteady: z.array(z.string()).describe("The problems that did not come again."),
        })
        .optional()
        .describe("An audit runs a failed drill once more. The first verdict stands."),
    })
    .optional(),
  instructionFile: z.string().nullable(),
  totalTurns: count,
  usage,
  priceList: z
    .string()
    .optional()
    .describe("The dated list that gave its price, unless the user set one."),
  judgement: judgement.nullable().describe("Model-judged. It never changes a verdict."),
  turns: z.array(turn),
  checks: z.array(check).describe("Those after the last turn."),
});

const bug = z.object({
  id: z.string().describe("A rule, a drill, or the kind of the smallest case with its symptom."),
  agent: z.string(),
  harm: z.enum(RANKS),
  message: z.string(),
  sessions: z.array(z.string()).describe("The ids of those that show it, the smallest first."),
  cases: z.array(z.string()),
  unsteady: z.boolean().describe("It did not come again in a second run."),
});

const estimate = z.object({ value: share, low: share, high: share });

const group = z.object({
  suite: z.string(),
  ...setup,
  counts: z.record(standing, count),
  trials: count.describe("Sessions that passed, failed or diverged."),
  passRate: estimate
    .nullable()
    .describe("With its 95% Wilson interval. Null unless replies were live."),
  passK: z.array(
    z.object({ k: count, any: share.describe("pass@k"), all: share.describe("pass^k") }),
  ),
  reward: z.number().optional().describe("The mean, for a Harbor task."),
  flakyChecks: z.array(z.object({ check: z.string(), passed: count, of: count })),
  firstFailures: z.array(
    z.object({ turn: count.nullable().describe("Null after the last turn."), sessions: count }),
  ),
  mean: z
    .object({
      tokens: z.number().nullable(),
      costUsd: z.number().nullable(),
      durationMs: z.number().nullable(),
    })
    .describe("For one trial."),
});

const rewards = z.object({
  ...setup,
  mean: z.number().nullable().describe("Each task counts once, with the mean of its repeats."),
  tasks: count.describe("Those in the mean."),
  leftOut: z
    .array(z.object({ task: z.string(), reason: z.string(), message: z.string() }))
    .describe("The tasks with no reward. A reason is a session's `leftOut`, or else its verdict."),
  unscoredSessions: count.describe("Repeats with no reward, of the tasks in the mean."),
});

const metric = z.object({
  id: z.string(),
  label: z.string(),
  unit: z.enum(["rate", "mean"]),
  target: z.number(),
  count,
  of: count,
  value: z.number().nullable(),
  met: z.boolean().nullable(),
});

const version = z.object({
  agent: z.string().describe("Its name in the sessions."),
  ref: z.string().describe("`.` for the checkout, which may have had uncommitted changes."),
  commit: z.string(),
});

const comparison = z.object({
  answer: z.enum(ANSWERS).describe("Of several comparisons, the worst."),
  message: z.string(),
  untilDecided: z.boolean().describe("The answer is that of the sequential test."),
  skipped: count.describe("Sessions that were not run, because the answer was decided."),
});

/** Fields may be added within a version, so readers ignore those that they do not know. */
export const reportSchema = z
  .object({
    formatVersion: z.literal(REPORT_FORMAT_VERSION),
    runId: z.string(),
    label: z.string().optional(),
    createdAt: z.string(),
    regradedFrom: z.string().nullable(),
    verdict: standing,
    digest: z
      .string()
      .describe("Of verdicts, tool calls and the files that tools wrote. Equal for two replays."),
    versions: z.array(version).optional().describe("Each is compared with the first."),
    comparison: comparison
      .optional()
      .describe("In a run of several versions, where it decides the verdict."),
    missingAgents: z.array(z.string()),
    usage: usage.describe(
      "Its duration runs from the first session's start to the last one's end.",
    ),
    score: z
      .number()
      .nullable()
      .describe("The mean model-judged rating, from 1 to 5. Null when not rated."),
    statistics: z.array(group).describe("One for each suite, agent, model and source of replies."),
    quality: z
      .array(z.object({ ...setup, metrics: z.array(metric) }))
      .describe("Rates of the scenarios."),
    rewards: z.array(rewards).optional().describe("In a run of Harbor tasks."),
    bugs: z.array(bug).optional().describe("In a run of drills, worst first."),
    sessions: z.array(session),
  })
  .meta({ title: "dhelix-e2e report" });

/** The types below derive from this function and not from the schemas, so that their declarations need no zod. */
export const parseReport = (data: unknown) => reportSchema.parse(data);

export type Report = ReturnType<typeof parseReport>;
export type SessionReport = Report["sessions"][number];
export type TurnReport = SessionReport["turns"][number];
export type CheckReport = TurnReport["checks"][number];
export type UsageReport = SessionReport["usage"];
export type GroupStatistics = Report["statistics"][number];
export type Estimate = NonNullable<GroupStatistics["passRate"]>;
export type Source = SessionReport["source"];
export type Setup = Pick<SessionReport, "agent" | "model" | "source">;
export type FindingReport = NonNullable<SessionReport["findings"]>[number];
export type RewardReport = NonNullable<Report["rewards"]>[number];
export type BugReport = NonNullable<Report["bugs"]>[number];
