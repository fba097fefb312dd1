import { InputError, mapStrings, unique } from "@dhelix-e2e/base";
import { yamlOf } from "@dhelix-e2e/base/input";
import { FIXED_FOLDERS } from "@dhelix-e2e/sandbox";
import { frozenTexts } from "@dhelix-e2e/sandbox/workspace";
import { NO_FINDINGS } from "../../domain/check-result.ts";
import type { LoggedCall, LoggedSession, LoggedTurn } from "../../domain/logged-session.ts";
import { CORE_ONLY } from "../../plugins/plugins.ts";
import { type FrozenSuite, workspaceMover } from "./freeze.ts";
import { LogScript } from "./log-script.ts";
import { startingFilesOf } from "./starting-files.ts";
import { idOfFolder, requireNewFolder, writeSuiteFolder } from "./suite-folder.ts";

type Note = (message: string) => void;

const MAX_CALLS = 5000;
/** For an agent's own retries and side requests. */
const SPARE_EXCHANGES = 20;
const SHORTEN = "Choose the turns that show the bug, such as --turns 3-5.";

/** Git would run what a `.git` folder of the log's making told it to. */
const isSafePath = (path: string): boolean =>
  !/^[/~]|[\p{Cc}\p{Cs}]|(^|\/)(\.git|__proto__)(\/|$)/iu.test(path) &&
  Buffer.byteLength(path) <= 250;

/** Commands stay as they are, wherever they point: the sandbox confines them. */
function withSafePaths({ index, calls }: LoggedTurn, note: Note): LoggedCall[] {
  return calls.flatMap((call) => {
    const unsafe = call.actions.filter(({ path }) => path !== undefined && !isSafePath(path));
    const own = unsafe.find(({ viaShell }) => !viaShell);
    if (own) {
      note(
        `Turn ${index}: ${call.name} of ${own.path} is left out, as that is no file of the project.`,
      );
      return [];
    }
    const actions = call.actions.filter((action) => !unsafe.includes(action));
    return { ...call, actions, seen: unsafe.length > 0 ? undefined : call.seen };
  });
}

function chosenTurns({ turns }: LoggedSession, range: string | undefined): LoggedTurn[] {
  if (range === undefined) return turns;
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(range) ?? [];
  if (Number(first) <= Number(last) && Number(last) < turns.length) {
    return turns.slice(Number(first), Number(last) + 1);
  }
  throw new InputError(
    `--turns ${range} names no turns of the log, which has ${turns.length}.`,
    "Give one turn or a range, counted from 0, such as --turns 3-5.",
  );
}

function playableTurns(turns: readonly LoggedTurn[], note: Note): LoggedTurn[] {
  const playable = turns.flatMap((turn) => {
    for (const gap of unique(turn.gaps)) note(`Turn ${turn.index}: ${gap} cannot be rebuilt.`);
    const calls = withSafePaths(turn, note);
    if (calls.length > 0 || turn.reply !== "") return { ...turn, calls };
    note(`Turn ${turn.index} is left out, as the log has no answer to it that can be played.`);
    return [];
  });
  const { length } = playable.flatMap(({ calls }) => calls);
  if (length > MAX_CALLS) {
    throw new InputError(`The log has ${length} calls, over the limit of ${MAX_CALLS}.`, SHORTEN);
  }
  if (playable.length > 0) return playable;
  throw new InputError("The log has no prompt that was answered.", "Give the log of a whole turn.");
}

/** Writes an agent's own log as a suite folder. Nothing of the log is run. Throws InputError. */
export async function freezeLog(
  log: LoggedSession,
  out: string,
  range?: string,
): Promise<FrozenSuite> {
  requireNewFolder(out);
  const { withoutSecrets } = await import("./log-secrets.ts");
  const chosen = chosenTurns(log, range);
  const notes = new Set(log.notes);
  const note: Note = (message) => notes.add(message);
  const given = { turns: playableTurns(chosen, note), notes: [...notes] };
  const { clean, hadSecrets } = await withoutSecrets(given);
  notes.clear();
  for (const message of clean.notes) note(message);

  const calls = clean.turns.flatMap((turn) => turn.calls);
  const starting = startingFilesOf(calls, note);
  const script = new LogScript(starting, note);
  for (const turn of clean.turns) script.add(turn);
  const allSteps = script.turns.flatMap(({ steps }) => steps);
  // The root is the start of every absolute path, and cannot be replaced in a text.
  const workspace = log.workspace === "/" ? FIXED_FOLDERS.workspace : log.workspace;
  const move = workspaceMover(allSteps, { workspace }, note);
  const turns = mapStrings(script.turns, (text, field) => (field === "path" ? text : move(text)));

  if (hadSecrets) note("Secrets were replaced by stand-ins that begin with REDACTED.");
  if (calls.some(({ actions }) => actions[0]?.kind === "run")) {
    note(
      "What commands printed is not checked, and they will find only the files that were rebuilt.",
    );
  }
  if (turns.every(({ checks }) => checks.length === 0)) {
    note(
      "No change of a file can be checked, so only the agent's requests are. Add a check for the bug.",
    );
  }
  const suite = {
    formatVersion: 1,
    id: idOfFolder(out) ?? "from-log",
    description: `A session from a log (${log.agent})`,
    untrusted: true,
    fixture: starting.texts.size > 0 ? "./start" : undefined,
    script: "./script.yaml",
    limits: { maxExchanges: Math.max(...turns.map(({ steps }) => steps.length)) + SPARE_EXCHANGES },
    turns: turns.map(({ steps: _steps, ...turn }) => turn),
    checks: [{ type: NO_FINDINGS }, ...(turns.length > 1 ? [{ type: "history_intact" }] : [])],
  };
  const files = frozenTexts({
    ...Object.fromEntries([...starting.texts].map(([path, text]) => [`start/${path}`, move(text)])),
    "script.yaml": yamlOf({ formatVersion: 1, turns: turns.map(({ steps }) => ({ steps })) }),
    "suite.yaml": yamlOf(suite),
  });
  return { path: writeSuiteFolder(out, files, CORE_ONLY, SHORTEN), notes: [...notes] };
}
