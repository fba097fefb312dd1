import { type Group, groupBy, knownMean, knownSum, sum, unique } from "@dhelix-e2e/base";
import { isProtocolCheck, routeOf } from "@dhelix-e2e/core";
import { meanReward, tasksOf, whyLeftOut } from "../model/rewards.ts";
import type { CheckReport, GroupStatistics, Report, SessionReport } from "../model/schema.ts";
import {
  checksOf,
  failuresOf,
  hasPassed,
  isTrial,
  meanScore,
  repeatsOf,
  tokensOf,
} from "../model/sessions.ts";
import {
  clip,
  countPassed,
  countVerdicts,
  describeApart,
  describeRate,
  describeSetup,
  FAILED_AS_KNOWN,
  finePercent,
  formatCost,
  formatReward,
  formatScore,
  formatTime,
  formatTokens,
  groupName,
  NOTHING,
  percent,
} from "../model/wording.ts";
import { agentCostTable } from "./findings.ts";
import { stackTable } from "./stacks.ts";
import { type Cell, setupColumn, type Table, tableOf, targetCell, toneOf } from "./table.ts";
import { hiddenTestTable } from "./turn-series.ts";

/** What one model cost in one session. */
interface Bill {
  model: string;
  isJudge: boolean;
  tokens: number | null;
  costUsd: number | null;
}

function billsOf({ model, source, usage, turns, judgement }: SessionReport): Bill[] {
  const bills: Bill[] = [];
  if (source === "live" || source === "mixed") {
    const costUsd = knownSum(turns.map((turn) => turn.usage.costUsd));
    bills.push({ model, isJudge: false, tokens: tokensOf(usage), costUsd });
  }
  if (judgement?.costUsd !== undefined) {
    bills.push({ model: judgement.model, isJudge: true, tokens: null, costUsd: judgement.costUsd });
  }
  return bills;
}

const costOf = (bills: Group<Bill>): number | null => knownSum(bills.map(({ costUsd }) => costUsd));

function whyUnknown(bills: Group<Bill>): string[] {
  if (costOf(bills) !== null) return [];
  const [{ model, isJudge }] = bills;
  const advice = `Give the next run \`--price ${model}=INPUT/OUTPUT\`, in US dollars for a million tokens.`;
  if (isJudge) return [`The judge ${model} has no price, or did not state its usage. ${advice}`];
  const lacksPrice = bills.some(({ costUsd, tokens }) => costUsd === null && tokens !== null);
  return [
    lacksPrice
      ? `${model} has no price. ${advice}`
      : `Not every reply of ${model} stated its usage.`,
  ];
}

/** It has rows only where the run's one total does not say it all. */
function costTable(sessions: readonly SessionReport[]): Table {
  const models = groupBy(sessions.flatMap(billsOf), ({ model, isJudge }) => [model, isJudge]);
  const notes = models.flatMap(whyUnknown);
  const rows = models.map((bills) => {
    const [{ model, isJudge }] = bills;
    const tokens = knownSum(bills.map((bill) => bill.tokens));
    return {
      Model: isJudge ? `${model}, as the judge` : model,
      Sessions: { figure: `${bills.length}` },
      "Total tokens": { figure: isJudge ? NOTHING : formatTokens(tokens) },
      "Total cost": { figure: formatCost(costOf(bills)) },
    };
  });
  return tableOf("Cost by model", rows.length > 1 || notes.length > 0 ? rows : [], notes);
}

type Repeats = Group<SessionReport>;

const sessionToOpen = (repeats: Repeats): SessionReport => failuresOf(repeats)[0] ?? repeats[0];

function verdictsCell(repeats: Repeats): Cell {
  const { verdict, id, knownFailure } = sessionToOpen(repeats);
  const alone = knownFailure ? FAILED_AS_KNOWN : verdict;
  return {
    text: repeats.length > 1 ? countVerdicts(repeats).join(", ") : alone,
    tone: repeats.every((one) => one.knownFailure) ? "quiet" : toneOf(verdict),
    session: id,
  };
}

function checksCell(checks: readonly CheckReport[]): Cell {
  if (checks.length === 0) return { text: "none ran", tone: "quiet" };
  const hasFailure = checks.some(({ verdict }) => verdict === "failed");
  return { text: countPassed(checks), tone: hasFailure ? "bad" : undefined };
}

function scenarioTable({ sessions }: Report): Table {
  const setup = setupColumn(sessions);
  const isRated = sessions.some(({ judgement }) => judgement);
  const rows = repeatsOf(sessions.filter(({ kind }) => kind === "scenario")).map((repeats) => {
    const turns = repeats.flatMap((session) => session.turns);
    const completed = turns.filter(({ status }) => status === "completed");
    const meanExchanges = knownMean(turns.map(({ exchanges }) => exchanges));
    return {
      Scenario: repeats[0].suite,
      ...setup(repeats[0]),
      Verdict: verdictsCell(repeats),
      Turns: { figure: `${completed.length}/${sum(repeats.map(({ totalTurns }) => totalTurns))}` },
      Checks: { figure: checksCell(repeats.flatMap(checksOf)) },
      "Exchanges a turn": { figure: meanExchanges?.toFixed(1) ?? NOTHING },
      ...(isRated && { Score: formatScore(meanScore(repeats)) }),
    };
  });
  return tableOf("Scenarios", rows);
}

function qualityTable({ metrics, ...setup }: Report["quality"][number]): Table {
  const measured = metrics.filter(({ value }) => value !== null);
  const rows = measured.map(({ label, unit, count, of, target, met }) => ({
    Measure: label,
    Result: { figure: unit === "rate" ? finePercent(count, of) : (count / of).toFixed(1) },
    Count: { figure: `${count} ${unit === "rate" ? "of" : "in"} ${of}` },
    Target: unit === "rate" ? percent(target) : `under ${target}`,
    Status: targetCell(met),
  }));
  const others = metrics.filter(({ value }) => value === null).map(({ label }) => label);
  const notes = others.length > 0 ? [`Not measured: ${others.join(", ").toLowerCase()}.`] : [];
  return tableOf(`Conversation quality (${describeSetup(setup)})`, rows, notes);
}

function splitChecks(
  sessions: readonly SessionReport[],
): Record<"protocol" | "task", CheckReport[]> {
  const checks = sessions.flatMap(checksOf);
  const task = checks.filter((check) => !isProtocolCheck(check));
  return { protocol: checks.filter(isProtocolCheck), task };
}

function taskTable({ sessions }: Report): Table {
  const tasks = sessions.filter(({ kind }) => kind === "probe" || kind === "task");
  const hasProtocol = splitChecks(tasks).protocol.length > 0;
  const setup = setupColumn(sessions);
  const rows = repeatsOf(tasks).map((repeats) => {
    const { protocol, task } = splitChecks(repeats);
    return {
      Suite: repeats[0].suite,
      ...setup(repeats[0]),
      Verdict: verdictsCell(repeats),
      ...(hasProtocol && { "Protocol checks": { figure: checksCell(protocol) } }),
      "Task checks": { figure: checksCell(task) },
    };
  });
  return tableOf("Probes and tasks", rows);
}

const MAX_REASON = 200;
const STEP_NOTES = {
  separate: "Each step of a task began a new chat.",
  shared: "The steps of a task shared one conversation.",
};

function rewardTable({ sessions }: Report): Table {
  const tasks = tasksOf(sessions);
  const setup = setupColumn(sessions);
  const rows = repeatsOf(tasks).map((repeats) => {
    const reward = meanReward(repeats);
    const { reason, message } = whyLeftOut(repeats);
    const [firstLine = ""] = message.split("\n");
    return {
      Task: repeats[0].suite,
      ...setup(repeats[0]),
      Verdict: verdictsCell(repeats),
      Reward: { figure: formatReward(reward) },
      "Left out": reward === null ? `${reason}: ${clip(firstLine, MAX_REASON)}` : NOTHING,
    };
  });
  const chats = unique(tasks.flatMap(({ stepChats }) => stepChats ?? []));
  const notes = chats.map((chat) => STEP_NOTES[chat]);
  return tableOf("Rewards", rows, notes);
}

function upstreamOf({ source, upstreamType }: SessionReport): string {
  if (source === "live") return upstreamType ?? "live";
  return { scripted: "script", replay: "cassette", mixed: "cassette, then live" }[source];
}

function matrixCell(ofHarness: Repeats, upstream: string): Cell {
  const [first, ...rest] = ofHarness.filter((session) => upstreamOf(session) === upstream);
  if (!first) return { text: NOTHING, tone: "quiet" };
  const counts = Object.entries(splitChecks([first, ...rest]))
    .filter(([, checks]) => checks.length > 0)
    .map(([kind, checks]) => `${kind} ${countPassed(checks)}`);
  const { verdict, id } = sessionToOpen([first, ...rest]);
  const text = `${verdict}: ${counts.join(", ") || "no check ran"}`;
  return { text, tone: toneOf(verdict), session: id };
}

function protocolMatrix({ sessions }: Report): Table {
  const harnessed = sessions.filter(
    ({ agent, reproduce }) => routeOf(agent) && reproduce.includes(`--harness ${agent}`),
  );
  const upstreams = unique(harnessed.map(upstreamOf));
  const rows = groupBy(harnessed, ({ agent }) => agent).map((same) => ({
    Harness: same[0].agent,
    ...Object.fromEntries(upstreams.map((upstream) => [upstream, matrixCell(same, upstream)])),
  }));
  return tableOf("Protocol matrix", rows, [
    "Each column is a kind of upstream. A cell run against a script or a scripted upstream proves nothing about a real model.",
  ]);
}

const isRepeated = ({ counts }: GroupStatistics): boolean => sum(Object.values(counts)) > 1;
const MAX_K = 3;

function passRateTable({ statistics }: Report): Table {
  const groups = statistics.filter((group) => group.source === "live" && isRepeated(group));
  const k = Math.min(MAX_K, Math.max(2, ...groups.map(({ trials }) => trials)));
  const setup = setupColumn(statistics);
  const rows = groups.map((group) => {
    const { suite, counts, trials, passRate: rate, passK, mean } = group;
    const atK = passK.find((entry) => entry.k === k);
    return {
      Suite: { text: suite, filter: { group: groupName(group) } },
      ...setup(group),
      Passed: { figure: `${counts.passed}/${trials}` },
      "Rate (95% interval)": rate ? { text: describeRate(group, rate), rate } : NOTHING,
      [`pass@${k}`]: { figure: atK ? percent(atK.any) : NOTHING },
      [`pass^${k}`]: { figure: atK ? percent(atK.all) : NOTHING },
      "Counted apart": describeApart(group) || NOTHING,
      "Mean tokens": { figure: trials > 0 ? formatTokens(mean.tokens) : NOTHING },
      "Mean cost": { figure: trials > 0 ? formatCost(mean.costUsd) : NOTHING },
      "Mean time": { figure: formatTime(mean.durationMs) },
    };
  });
  return tableOf("Pass rates", rows, [
    `Live sessions only. pass@${k}: one of ${k} tries passes. pass^${k}: all ${k} do. Means are for one session.`,
  ]);
}

function firstFailureTable({ statistics, sessions }: Report): Table {
  const failed = sessions.filter((session) => isTrial(session) && !hasPassed(session));
  function where(suite: string, turn: number | null): string {
    if (turn === null) return "at the end";
    const name = failed.find((one) => one.suite === suite && one.turns[turn])?.turns[turn]?.name;
    return name && name !== `turn ${turn}` ? `turn ${turn}: ${name}` : `turn ${turn}`;
  }
  const setup = setupColumn(statistics);
  const rows = statistics.filter(isRepeated).flatMap((group) =>
    group.firstFailures.map(({ turn, sessions: count }) => ({
      Suite: group.suite,
      ...setup(group),
      "First failure": {
        text: where(group.suite, turn),
        filter: { group: groupName(group), first: `${turn ?? "end"}` },
      },
      Sessions: { figure: `${count} of ${group.trials}` },
    })),
  );
  return tableOf("Where sessions first fail", rows);
}

function flakeTable({ statistics }: Report): Table {
  const setup = setupColumn(statistics);
  const rows = statistics
    .flatMap((group) => group.flakyChecks.map((one) => ({ group, ...one })))
    .sort((a, b) => a.passed / a.of - b.passed / b.of)
    .map(({ group, check, passed, of }) => ({
      Suite: group.suite,
      ...setup(group),
      Check: { text: check, filter: { group: groupName(group), check } },
      Passed: { figure: `${passed} of ${of}` },
    }));
  return tableOf("Checks that flake", rows);
}

/** The tables that this run has rows for. */
export function tablesOf(report: Report): Table[] {
  return [
    rewardTable(report),
    passRateTable(report),
    costTable(report.sessions),
    stackTable(report.sessions),
    scenarioTable(report),
    hiddenTestTable(report),
    ...report.quality.map(qualityTable),
    protocolMatrix(report),
    taskTable(report),
    firstFailureTable(report),
    flakeTable(report),
    agentCostTable(report.sessions),
  ].filter(({ rows }) => rows.length > 0);
}
