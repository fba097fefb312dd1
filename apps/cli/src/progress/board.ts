/** The last lines of a terminal, which show what runs now. */

import { neutralize } from "@dhelix-e2e/base";
import { formatDuration } from "@dhelix-e2e/base/input";
import { describeProgress, type SessionSummary } from "@dhelix-e2e/core";
import { clip } from "@dhelix-e2e/reports";
import { createLogUpdate } from "log-update";
import wrapAnsi from "wrap-ansi";
import { beforeSaying } from "../output/print.ts";

interface Screen {
  columns: number;
  rows: number;
}

interface Running {
  head: string;
  sessions: ReadonlyMap<string, SessionSummary>;
}

const MAX_SESSIONS = 12;
const MIN_ID = 8;
const ROOM_FOR_PROGRESS = 70;
const REDRAW_MS = 200;

/** As many sessions as the screen holds. Lines that scrolled off it could not be erased, and would pile up. */
export function fitBoard(head: string, sessions: readonly string[], screen: Screen): string {
  // The head, the count of the rest and the cursor each take a row.
  const shown = sessions.slice(0, Math.max(0, Math.min(MAX_SESSIONS, screen.rows - 3)));
  const left = sessions.length - shown.length;
  const firstRow = (line: string): string | undefined =>
    wrapAnsi(line, screen.columns - 1, { hard: true, wordWrap: false, trim: false }).split("\n")[0];
  return [head, ...shown, ...(left > 0 ? [`  and ${left} more running`] : [])]
    .map(firstRow)
    .join("\n");
}

const wholeSeconds = (ms: number): string =>
  formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);

/** On a narrow screen, the id gives way to what the session is doing. */
function lineOf(id: string, summary: SessionSummary, { columns }: Screen): string {
  const age = summary.start ? wholeSeconds(Date.now() - Date.parse(summary.start.ts)) : "";
  const name = clip(id, Math.max(MIN_ID, columns - ROOM_FOR_PROGRESS));
  const progress = describeProgress(summary).replace(/\s+/g, " ");
  return neutralize(`${age.padStart(5)}  ${name}  ${progress}`);
}

/** Draws until the function that it returns is called. */
export function startBoard(running: () => Running): () => void {
  const board = createLogUpdate(process.stderr, { showCursor: true });
  const started = Date.now();
  const timer = setInterval(() => {
    const { head, sessions } = running();
    // A terminal that does not know its size says 0.
    const screen = { columns: process.stderr.columns || 80, rows: process.stderr.rows || 24 };
    const top = `${head}, ${wholeSeconds(Date.now() - started)}`;
    board(
      fitBoard(
        top,
        [...sessions].map(([id, summary]) => lineOf(id, summary, screen)),
        screen,
      ),
    );
  }, REDRAW_MS).unref();
  beforeSaying.add(board.clear);
  return () => {
    clearInterval(timer);
    beforeSaying.delete(board.clear);
    board.clear();
  };
}
