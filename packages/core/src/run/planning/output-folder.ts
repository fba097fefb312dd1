import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "@dhelix-e2e/base/errors";

const nearestExisting = (path: string): string =>
  existsSync(path) ? path : nearestExisting(dirname(path));

function obstacleAt(path: string): string | undefined {
  if (!statSync(path).isDirectory()) return `${path} is a file`;
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
    return undefined;
  } catch {
    return `${path} is not writable`;
  }
}

/** Refuses, without making it, a folder that could not take the results once they have been paid for. */
export function requireOutputFolder(flag: string, folder: string): void {
  const obstacle = obstacleAt(nearestExisting(folder));
  if (obstacle) {
    throw new InputError(
      `Nothing can be saved in ${folder}: ${obstacle}.`,
      `Give ${flag} another folder.`,
    );
  }
}
