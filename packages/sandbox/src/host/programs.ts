import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, resolve } from "node:path";

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, path: string | undefined): string | undefined {
  const folders = name.includes("/") ? ["."] : (path ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}
