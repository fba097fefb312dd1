import { type Group, groupBy, knownMean, knownSum, sum, unique } from "@dhelix-e2e/base";
import { routeOf } from "@dhelix-e2e/core";
import { isProtocolCheck } from "@dhelix-e2e/core/checks";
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
  countVerdicts,
  describeApart,
  describeRate,
  describeSetup,
  finePercent,
  formatCost,
  formatScore,
  formatTime,
  formatTokens,
  NOTHING,
  percent,
} from "../model/wording.ts";
import { agentCostTable } from "./findings.ts";
import { groupName } from "./session-filter.ts";
import { stackTable } from "./stacks.ts";
import { type Cell, type Column, setupColumn, type Table, tableOf, toneOf } from "./table.ts";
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

function describeTokens(bills: Group<Bill>): string {
  return bills[0].isJudge ? NOTHING : formatTokens(knownSum(bills.map(({ tokens }) => tokens)));
}

/** It has rows only where the run's one total does not say it all. */
function costTable(sessions: readonly SessionReport[]): Table {
  const models = groupBy(sessions.flatMap(billsOf), ({ model, isJudge }) => [model, isJudge]);
  const notes = models.flatMap(whyUnknown);
  return tableOf<Group<Bill>>(
    "Cost by model",
    models.length > 1 || notes.length > 0 ? models : [],
    [
      ["Model", ([{ model, isJudge }]) => (isJudge ? `${model}, as the judge` : model)],
      ["Sessions", (bills) => `${bills.length}`, "figure"],
      ["Total tokens", describeTokens, "figure"],
      ["Total cost", (bills) => formatCost(costOf(bills)), "figure"],
    ],
    notes,
  );
}

type Repeats = Group<SessionReport>;

const sessionToOpen = (repeats: Repeats): SessionReport => failuresOf(repeats)[0] ?? repeats[0];

function verdictsCell(repeats: Repeats): Cell {
  const { verdict, id } = sessionToOpen(repeats);
  return {
    text: repeats.length > 1 ? countVerdicts(repeats).join(", ") : verdict,
    tone: toneOf(verdict),
    session: id,
  };
}

function checksCell(checks: readonly CheckReport[]): Cell {
  const passed = checks.filter(hasPassed).length;
  if (checks.length === 0) return { text: "none ran", tone: "quiet" };
  return {
    text: `${passed}/${checks.length}`,
    tone: checks.some(({ verdict }) => verdict === "failed") ? "bad" : undefined,
  };
}

function suiteColumns(head: string, { sessions }: Report): Column<Repeats>[] {
  return [
    [head, ([{ suite }]) => suite],
    ...setupColumn<Repeats>(sessions, ([first]) => first),
    ["Verdict", verdictsCell],
  ];
}

function scenarioTable(report: Report): Table {
  const turnsOf = (repeats: Repeats): SessionReport["turns"] =>
    repeats.flatMap(({ turns }) => turns);
  const completed = (repeats: Repeats): number =>
    turnsOf(repeats).filter(({ status }) => status === "completed").length;
  return tableOf<Repeats>(
    "Scenarios",
    repeatsOf(report.sessions.filter(({ kind }) => kind === "scenario")),
    [
      ...suiteColumns("Scenario", report),
      [
        "Turns",
        (repeats) => `${completed(repeats)}/${sum(repeats.map(({ totalTurns }) => totalTurns))}`,
        "figure",
      ],
      ["Checks", (repeats) => checksCell(repeats.flatMap(checksOf)), "figure"],
      [
        "Exchanges a turn",
        (repeats) =>
          knownMean(turnsOf(repeats).map(({ exchanges }) => exchanges))?.toFixed(1) ?? NOTHING,
        "figure",
      ],
      ["Score", (repeats) => formatScore(meanScore(repeats))],
    ],
  );
}

function qualityTables({ quality }: Report): Table[] {
  return quality.map(({ metrics, ...setup }) => {
    const unmeasured = metrics
      .filter(({ value }) => value === null)
      .map(({ label }) => label.toLowerCase());
    return tableOf(
      `Conversation quality (${describeSetup(setup)})`,
      metrics.filter(({ value }) => value !== null),
      [
        ["Measure", ({ label }) => label],
        [
          "Result",
          ({ unit, count, of }) =>
            unit === "rate" ? finePercent(count, of) : (count / of).toFixed(1),
          "figure",
        ],
        [
          "Count",
          ({ unit, count, of }) => `${count} ${unit === "rate" ? "of" : "in"} ${of}`,
          "figure",
        ],
        ["Target", ({ unit, target }) => (unit === "rate" ? percent(target) : `under ${target}`)],
        [
          "Status",
          ({ met }) => (met ? { text: "met", tone: "good" } : { text: "missed", tone: "bad" }),
        ],
      ],
      unmeasured.length > 0 ? [`Not measured: ${unmeasured.join(", ")}.`] : [],
    );
  });
}

function splitChecks(
  sessions: readonly SessionReport[],
): [protocol: CheckReport[], task: CheckReport[]] {
  const checks = sessions.flatMap(checksOf);
  return [checks.filter(isProtocolCheck), checks.filter((check) => !isProtocolCheck(check))];
}

function taskTable(report: Report): Table {
  const sessions = report.sessions.filter(({ kind }) => kind === "probe" || kind === "task");
  const hasProtocol = splitChecks(sessions)[0].length > 0;
  const protocol: Column<Repeats> = [
    "Protocol checks",
    (repeats) => checksCell(splitChecks(repeats)[0]),
    "figure",
  ];
  return tableOf<Repeats>("Probes and tasks", repeatsOf(sessions), [
    ...suiteColumns("Suite", report),
    ...(hasProtocol ? [protocol] : []),
    ["Task checks", (repeats) => checksCell(splitChecks(repeats)[1]), "figure"],
  ]);
}

function protocolMatrix({ sessions }: Report): Table {
  const harnessed = sessions.filter(
    ({ agent, reproduce }) => routeOf(agent) && reproduce.includes(`--harness ${agent}`),
  );
  const upstreamOf = ({ source, upstreamType }: SessionReport): string =>
    ({
      live: upstreamType ?? "live",
      scripted: "script",
      replay: "cassette",
      mixed: "cassette, then live",
    })[source];
  const cell = (row: Repeats, upstream: string): Cell => {
    const [first, ...rest] = row.filter((session) => upstreamOf(session) === upstream);
    if (!first) return { text: NOTHING, tone: "quiet" };
    const [protocol, task] = splitChecks([first, ...rest]);
    const counts = Object.entries({ protocol, task }).flatMap(([kind, checks]) =>
      checks.length > 0 ? [`${kind} ${checks.filter(hasPassed).length}/${checks.length}`] : [],
    );
    const { verdict, id } = sessionToOpen([first, ...rest]);
    return {
      text: `${verdict}: ${counts.join(", ") || "no check ran"}`,
      tone: toneOf(verdict),
      session: id,
    };
  };
  return tableOf<Repeats>(
    "Protocol matrix",
    groupBy(harnessed, ({ agent }) => agent),
    [
      ["Harness", ([{ agent }]) => agent],
      ...unique(harnessed.map(upstreamOf)).map(
        (upstream): Column<Repeats> => [upstream, (row) => cell(row, upstream)],
      ),
    ],
    [
      "Each column is a kind of upstream. A cell run against a script or a scripted upstream proves nothing about a real model.",
    ],
  );
}

const isRepeated = ({ counts }: GroupStatistics): boolean => sum(Object.values(counts)) > 1;
const MAX_K = 3;

function passRateTable({ statistics }: Report): Table {
  const groups = statistics.filter((group) => group.source === "live" && isRepeated(group));
  const k = Math.min(MAX_K, Math.max(2, ...groups.map(({ trials }) => trials)));
  const atK = ({ passK }: GroupStatistics, which: "any" | "all"): string => {
    const found = passK.find((entry) => entry.k === k);
    return found ? percent(found[which]) : NOTHING;
  };
  return tableOf<GroupStatistics>(
    "Pass rates",
    groups,
    [
      ["Suite", (group) => ({ text: group.suite, filter: { group: groupName(group) } })],
      ...setupColumn<GroupStatistics>(statistics, (group) => group),
      ["Passed", ({ counts, trials }) => `${counts.passed}/${trials}`, "figure"],
      [
        "Rate (95% interval)",
        (group) =>
          group.passRate
            ? { text: describeRate(group, group.passRate), rate: group.passRate }
            : NOTHING,
      ],
      [`pass@${k}`, (group) => atK(group, "any"), "figure"],
      [`pass^${k}`, (group) => atK(group, "all"), "figure"],
      ["Counted apart", (group) => describeApart(group) || NOTHING],
      ["Mean tokens", ({ mean }) => formatTokens(mean.tokens), "figure"],
      ["Mean cost", ({ mean }) => formatCost(mean.costUsd), "figure"],
      ["Mean time", ({ mean }) => formatTime(mean.durationMs), "figure"],
    ],
    [
      `Live sessions only. pass@${k}: one of ${k} tries passes. pass^${k}: all ${k} do. Means are for one session.`,
    ],
  );
}

function firstFailureTable({ statistics, sessions }: Report): Table {
  const failed = sessions.filter((session) => isTrial(session) && !hasPassed(session));
  const where = (suite: string, turn: number | null): string => {
    const name = failed.find((session) => session.suite === suite && session.turns[turn ?? -1])
      ?.turns[turn ?? -1]?.name;
    return turn === null
      ? "at the end"
      : `turn ${turn}${name && name !== `turn ${turn}` ? `: ${name}` : ""}`;
  };
  const rows = statistics
    .filter(isRepeated)
    .flatMap((group) => group.firstFailures.map((one) => ({ group, ...one })));
  type Row = (typeof rows)[number];
  return tableOf<Row>("Where sessions first fail", rows, [
    ["Suite", ({ group }) => group.suite],
    ...setupColumn<Row>(statistics, ({ group }) => group),
    [
      "First failure",
      ({ group, turn }) => ({
        text: where(group.suite, turn),
        filter: { group: groupName(group), first: `${turn ?? "end"}` },
      }),
    ],
    ["Sessions", ({ group, sessions: count }) => `${count} of ${group.trials}`, "figure"],
  ]);
}

function flakeTable({ statistics }: Report): Table {
  const rows = statistics.flatMap((group) => group.flakyChecks.map((one) => ({ group, ...one })));
  type Row = (typeof rows)[number];
  return tableOf<Row>(
    "Checks that flake",
    rows.toSorted((a, b) => a.passed / a.of - b.passed / b.of),
    [
      ["Suite", ({ group }) => group.suite],
      ...setupColumn<Row>(statistics, ({ group }) => group),
      [
        "Check",
        ({ group, check }) => ({ text: check, filter: { group: groupName(group), check } }),
      ],
      ["Passed", ({ passed, of }) => `${passed} of ${of}`, "figure"],
    ],
  );
}

/** The tables that this run has rows for. */
export function tablesOf(report: Report): Table[] {
  return [
    passRateTable(report),
    costTable(report.sessions),
    stackTable(report.sessions),
    scenarioTable(report),
    hiddenTestTable(report),
    ...qualityTables(report),
    protocolMatrix(report),
    taskTable(report),
    firstFailureTable(report),
    flakeTable(report),
    agentCostTable(report.sessions),
  ].filter(({ rows }) => rows.length > 0);
}
