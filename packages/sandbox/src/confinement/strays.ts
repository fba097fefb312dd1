/**
 * macOS does not show the environment of Apple's own programs, such as `sleep`, so the mark in it cannot find them.
 * One of those is a session's if it has lost its parent, has no terminal, and works in the session's folders.
 */
import { isWithin } from "../workspace/paths.ts";

const PROCESS = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/gm;
const WORKING_FOLDER = /^p(\d+)\n(?:f.*\n)?n(.*)$/gm;

/** Reads `ps -axEww -o pid=,ppid=,tty=,command=` and `lsof -d cwd -Fn`. Their descendants are among the result. */
export function straysIn(ps: string, lsof: string, folders: readonly string[]): number[] {
  const working = [...lsof.matchAll(WORKING_FOLDER)]
    .filter(([, , cwd = ""]) => folders.some((folder) => isWithin(folder, cwd)))
    .map(([, pid]) => pid);
  const table = [...ps.matchAll(PROCESS)].map(([, pid, parent, terminal, command = ""]) => ({
    pid,
    parent,
    // A program that shows its environment, such as the user's editor, would have shown the mark.
    mayBeStray: parent === "1" && terminal === "??" && !/ (HOME|PATH)=/.test(command),
  }));
  const found = new Set(table.filter(({ pid, mayBeStray }) => mayBeStray && working.includes(pid)));
  for (const { pid } of found) {
    for (const child of table.filter(({ parent }) => parent === pid)) found.add(child);
  }
  return [...found].map(({ pid }) => Number(pid));
}

/** `folders` are real paths. */
export async function findStrays(folders: readonly string[]): Promise<number[]> {
  const { execa } = await import("execa");
  // In another locale, lsof writes a name that is not ASCII with escapes.
  const run = execa({ reject: false, env: { LC_ALL: "en_US.UTF-8" } });
  const [ps, lsof] = await Promise.all([
    run`/bin/ps -axEww -o pid=,ppid=,tty=,command=`,
    run`/usr/sbin/lsof -a -u ${process.getuid?.() ?? 0} -d cwd -Fn`,
  ]);
  return straysIn(ps.stdout ?? "", lsof.stdout ?? "", folders);
}
