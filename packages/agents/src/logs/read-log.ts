import { statSync } from "node:fs";
import { posix } from "node:path";
import {
  asString,
  InputError,
  isObject,
  type JsonObject,
  messageOf,
  orNothing,
  parseJson,
} from "@dhelix-e2e/base";
import { decodeText, readPart } from "@dhelix-e2e/base/input";
import type { LoggedSession } from "@dhelix-e2e/core";
import { FIXED_FOLDERS } from "@dhelix-e2e/sandbox";
import { atifLog } from "./atif.ts";
import { claudeLog } from "./claude.ts";
import { codexLog } from "./codex.ts";
import { dhelixLog } from "./dhelix.ts";
import { piLog } from "./pi.ts";
import { guessWorkspace, posixPath, turnsOf } from "./turns.ts";

const FORMATS = [dhelixLog, claudeLog, codexLog, piLog, atifLog];
const MAX_LOG_MIB = 128;

/** A log may be cut in the middle of a character, so it is not read as strictly as a file that a user wrote. */
function textOfLog(path: string): string {
  const stats = orNothing(() => statSync(path));
  if (!stats?.isFile()) {
    const problem = `${path} ${stats ? "is not a file" : "does not exist"}.`;
    throw new InputError(problem, "Give --log the file of one session.");
  }
  if (stats.size > MAX_LOG_MIB * 2 ** 20) {
    const fix = "Keep its first line and the turns that show the bug.";
    throw new InputError(`${path} is over the limit of ${MAX_LOG_MIB} MiB.`, fix);
  }
  try {
    return decodeText(readPart(path, 0));
  } catch (error) {
    throw new InputError(`${path} cannot be read: ${messageOf(error)}`, "Check its permissions.");
  }
}

/** One JSON document, or one on each line. */
function recordsIn(text: string): { records: JsonObject[]; torn: number[] } {
  const whole = parseJson(text);
  if (isObject(whole)) return { records: [whole], torn: [] };
  const records: JsonObject[] = [];
  const torn: number[] = [];
  for (const [at, line] of text.split("\n").entries()) {
    const record = line.trimStart().startsWith("{") ? parseJson(line) : undefined;
    if (isObject(record)) records.push(record);
    else if (line.trim() !== "") torn.push(at + 1);
  }
  return { records, torn };
}

/** Reads an agent's own log of a session. Nothing in it is run. Throws InputError. */
export function readSessionLog(path: string): LoggedSession {
  const { records, torn } = recordsIn(textOfLog(path));
  const format = FORMATS.find(({ recognises }) => records.some(recognises));
  if (!format) {
    throw new InputError(
      `${path} is no session log that can be read.`,
      `These can: ${FORMATS.map(({ name }) => name).join(", ")}.`,
    );
  }
  if (format === atifLog && records.length > 1) {
    const fix = "Give a file with one, such as one line of this.";
    throw new InputError(`${path} holds ${records.length} sessions.`, fix);
  }
  const entries = records.flatMap(format.entriesOf);
  const stated = posixPath(asString(format.workspace?.(records, path)));
  const found = stated.startsWith("/") ? stated : guessWorkspace(entries);
  const workspace = posix.resolve(found || FIXED_FOLDERS.workspace);
  const lines =
    torn.length === 1 ? `Line ${torn[0]} is` : `${torn.length} lines, from ${torn[0]}, are`;
  const notes = torn.length > 0 ? [`${lines} not whole JSON, and left out.`] : [];
  return { agent: format.name, workspace, turns: turnsOf(entries, workspace), notes };
}
