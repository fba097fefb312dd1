/** Samples of what the agent tells the model and the user when nothing is wrong, and of where it gives an exit code. */

import type { Calibration } from "@dhelix-e2e/agents";
import { type Controls, textsOfCall } from "@dhelix-e2e/core";
import { type Control, textSentAfter, tokensOf, withoutPlanted } from "@dhelix-e2e/core/checks";
import { turnControls } from "@dhelix-e2e/core/session";
import type { ScriptAction } from "@dhelix-e2e/fixtures";
import type { Lab, Trial } from "./lab.ts";
import { plainTurns } from "./plain-turns.ts";
import { findTools } from "./tools.ts";

const CODE = "37";
/** The words are such as no agent would use, because whatever is planted is taken out of the samples. */
const FILES = {
  "quince.txt": "quince medlar\nsloe = 1\nrowan damson\n",
  "loquat.txt": "loquat pomelo\n",
};
const WRITTEN = "yuzu kumquat\n";

interface Play {
  /** Two plays of one step show what is volatile. */
  step: string;
  action: ScriptAction;
  /** What the file holds afterwards, if the call worked. */
  leaves?: string;
}

const FAILING: Play = { step: "fails", action: { verb: "run", command: "sh -c 'exit $((30+7))'" } };
const PLAYS: readonly Play[] = [
  { step: "quiet", action: { verb: "run", command: "test -f quince.txt" } },
  { step: "read", action: { verb: "read", path: "quince.txt" } },
  { step: "loud", action: { verb: "run", command: "echo salak; echo jujube >&2" } },
  {
    step: "edit",
    action: { verb: "edit", path: "quince.txt", old: "sloe = 1", new: "sloe = 2" },
    leaves: "sloe = 2",
  },
  { step: "quiet", action: { verb: "run", command: "test -f loquat.txt" } },
  { step: "read", action: { verb: "read", path: "loquat.txt" } },
  {
    step: "rewrite",
    action: { verb: "write", path: "loquat.txt", content: WRITTEN },
    leaves: "yuzu",
  },
  {
    step: "write",
    action: { verb: "write", path: "feijoa/yuzu.txt", content: WRITTEN },
    leaves: "yuzu",
  },
  { step: "search", action: { verb: "search", pattern: "medlar" } },
  FAILING,
];
const PLANTED = [...Object.entries(FILES).flat(), WRITTEN, "salak\njujube"];

/** One turn with each play that an offered tool can do. Gives the plays by the index of their exchange. */
async function playCalls(lab: Lab, known: Calibration): Promise<[Trial, Map<number, Play>]> {
  const files = new Map(Object.entries(FILES));
  const encode = lab.driver(known).tools.encoder("/", (path) => files.get(path));
  const played = new Map<number, Play>();
  let left = PLAYS;
  const trial = await lab.play({
    known,
    files: FILES,
    turns: [{ prompt: "Sort the quinces and loquats." }],
    improvise({ side, index, request }) {
      if (side || request.tools.length === 0) return { say: "Quinces sorted.", actions: [] };
      const [play, ...later] = left.filter(({ action }) => encode(action, request.tools));
      left = later;
      if (!play) return { say: "Quinces sorted.", actions: [] };
      played.set(index, play);
      return { actions: [play.action] };
    },
  });
  return [trial, played];
}

function placeOfCode(text: string): Controls["exitCode"] {
  const lines = text.split(/\n|\\n/).map(tokensOf);
  const tokens = lines.find((line) => line.includes(CODE));
  const at = tokens?.indexOf(CODE) ?? 0;
  return tokens && { before: tokens[at - 1] ?? "", after: tokens[at + 1] ?? "" };
}

export async function findControls(lab: Lab): Promise<Calibration> {
  const known = await lab.once(findTools);
  const [{ summary, exchanges, workspace }, played] = await playCalls(lab, known);
  const [turn] = summary.turns;
  const requests = exchanges.filter(({ index }) =>
    turn?.exchanges.some((one) => one.index === index && !one.side),
  );
  const uses = turn?.toolUses ?? [];
  const results = uses.flatMap((use): Control[] => {
    const play = played.get(use.exchange);
    if (!play || play === FAILING || !use.result || use.result.failed) return [];
    const path = "path" in play.action ? play.action.path : "";
    if (play.leaves && !workspace.readText(path)?.includes(play.leaves)) return [];
    const planted = [...textsOfCall(use), ...PLANTED];
    const remark = textSentAfter(use, requests);
    return [
      { step: `${use.name} ${play.step}`, text: withoutPlanted(use.result.text, planted) },
      ...(remark
        ? [{ step: `${use.name} remark ${use.id}`, text: withoutPlanted(remark, planted) }]
        : []),
    ];
  });
  const failure = uses.find((use) => played.get(use.exchange) === FAILING)?.result;
  const plain = await lab.once(plainTurns);
  const controls: Controls = {
    results,
    turns: [plain.summary, summary].flatMap(({ turns }) => turnControls(turns)),
    exitCode: failure && placeOfCode(failure.text),
    failureShows: failure?.failed,
  };
  return { controls };
}
