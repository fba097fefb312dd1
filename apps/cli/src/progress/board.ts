export interface Screen {
  columns: number;
  rows: number;
}

const MAX_SESSIONS = 12;

/** Never too few: any character outside ASCII is taken to be a wide one. */
function heightOf(line: string, { columns }: Screen): number {
  const wide = line.replace(/[ -~]/g, "").length;
  return Math.max(1, Math.ceil((line.length + wide) / Math.max(1, columns - 1)));
}

/** As many sessions as the screen holds. Lines that scrolled off it could not be erased, and would pile up. */
export function fitBoard(head: string, sessions: readonly string[], screen: Screen): string {
  const more = (count: number): string => `  and ${count} more running`;
  // The last row is the cursor's.
  let room = screen.rows - 1 - heightOf(head, screen) - heightOf(more(sessions.length), screen);
  const shown = sessions.slice(0, MAX_SESSIONS).filter((line) => {
    room -= heightOf(line, screen);
    return room >= 0;
  });
  const left = sessions.length - shown.length;
  return [head, ...shown, ...(left > 0 ? [more(left)] : [])].join("\n");
}
