import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";

/** None for a folder that does not exist. */
export const namesIn = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder) : [];

/** Unless the folder exists, has `fill` make it under another name, so that nobody sees a part of it. */
export function makeOnce(folder: string, fill: (draft: string) => void): void {
  if (existsSync(folder)) return;
  const draft = `${folder}.${process.pid}.tmp`;
  try {
    mkdirSync(draft, { recursive: true, mode: 0o700 });
    fill(draft);
    renameSync(draft, folder);
  } catch (error) {
    // Another process may have made it first.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
