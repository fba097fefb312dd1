import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { InputError, orNothing, sha256, shipped, unique } from "@dhelix-e2e/base";
import { offerChoices, readTextFile } from "@dhelix-e2e/base/input";
import { MAX_CASSETTE_BYTES, parseCassette } from "@dhelix-e2e/fixtures/cassette";
import { isWithin } from "@dhelix-e2e/sandbox/workspace";
import type { FrozenCassette } from "../../domain/manifest.ts";
import { SCRIPTED_MODEL } from "../../domain/mode.ts";

const MARK = /\+[0-9a-f]{8}$/;
const FILE_NAME = /^(.+?)(?:\+[0-9a-f]{8})?(?:~(\d+))?\.json$/;

interface CassetteKey {
  suite: string;
  agent: string;
  model: string;
  repeat: number;
}

interface CassetteFile extends CassetteKey {
  path: string;
}

/**
 * The place in `folder` for a model, a suite or an agent. `spell` gives the file's name, with a mark after `name`.
 * macOS ignores letter case, so the mark, a hash of the name, keeps `Large` and `large` apart.
 */
function placeFor(
  folder: string,
  name: string,
  spell = (mark: string): string => name + mark,
): string {
  const plain = spell("");
  const marked = spell(`+${sha256(name).slice(0, 8)}`);
  const names = namesIn(folder).map((one) => one.normalize());
  const stored = [plain, marked].find((one) => names.includes(one.normalize()));
  const isTaken = names.some((one) => one.toLowerCase() === plain.toLowerCase());
  return join(folder, stored ?? (isTaken || name !== name.toLowerCase() ? marked : plain));
}

const folderOf = (root: string, suite: string, agent: string): string =>
  placeFor(placeFor(root, suite), agent);

/** Model names may hold `/` and `:`; the escapes keep two names from ever sharing a file. */
export function cassettePath(folder: string, { suite, agent, model, repeat }: CassetteKey): string {
  const name = encodeURIComponent(model).replace(
    /[~*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  const ending = `${repeat > 0 ? `~${repeat + 1}` : ""}.json`;
  return placeFor(folderOf(folder, suite, agent), model, (mark) => name + mark + ending);
}

/** A judge's cassette is filed below that of the session that it rated. */
export function judgeCassettePath(sessionCassette: string, model: string): string {
  const name = `judged-by-${encodeURIComponent(model)}`;
  const folder = placeFor(dirname(sessionCassette), model, (mark) => name + mark);
  return join(folder, basename(sessionCassette));
}

export const recordingFolder = (given: string | undefined, cwd: string): string =>
  resolve(cwd, given ?? "recordings");

/** The folders to read from, best first. A folder that the user named has no fallback. */
export function cassetteFolders(given: string | undefined, cwd: string): string[] {
  const own = recordingFolder(given, cwd);
  return given === undefined ? unique([own, shipped("recordings")]) : [own];
}

const namesIn = (folder: string): string[] => orNothing(() => readdirSync(folder).sort()) ?? [];

export function cassettesOf(folder: string, suite: string, agent: string): CassetteFile[] {
  const dir = folderOf(folder, suite, agent);
  return namesIn(dir).flatMap((name) => {
    const [, escaped, number = "1"] = FILE_NAME.exec(name) ?? [];
    if (escaped === undefined) return [];
    const model = escaped.replace(/(%[0-9A-F]{2})+/g, (run) =>
      Buffer.from(run.replaceAll("%", ""), "hex").toString(),
    );
    return [{ suite, agent, model, repeat: Number(number) - 1, path: join(dir, name) }];
  });
}

export function listCassettes(folder: string): CassetteFile[] {
  return namesIn(folder).flatMap((suite) =>
    namesIn(join(folder, suite)).flatMap((agent) =>
      cassettesOf(folder, suite.replace(MARK, ""), agent.replace(MARK, "")),
    ),
  );
}

export function modelsOnCassette(
  folders: readonly string[],
  { suite, agent }: Pick<CassetteKey, "suite" | "agent">,
): string[] {
  const files = folders.flatMap((folder) => cassettesOf(folder, suite, agent));
  return unique(files.map((file) => file.model));
}

export class NoCassette extends InputError {}

/** Picks the cassette for a session. A repeat with no recording of its own replays the first. */
export function findCassette(
  folders: readonly string[],
  { suite, agent, model, repeat }: Omit<CassetteKey, "model"> & { model?: string },
  /** The command that records one, and the flag that chooses among several. */
  hints: { record: string; flag: string },
): CassetteFile {
  const filesByFolder = folders.map((folder) => cassettesOf(folder, suite, agent));
  const isWanted = (file: CassetteFile): boolean => model === undefined || file.model === model;
  const candidates = filesByFolder.find((files) => files.some(isWanted)) ?? [];
  const models = unique(candidates.map((file) => file.model));
  const chosen = model ?? (models.length === 1 ? models[0] : SCRIPTED_MODEL);
  const repeats = candidates.filter((file) => file.model === chosen);
  const found = repeats.find((file) => file.repeat === repeat) ?? repeats[0];
  if (found) return found;

  const subject = `${suite} with the ${agent} agent`;
  const known = modelsOnCassette(folders, { suite, agent });
  if (known.length === 0) {
    throw new NoCassette(
      `There is no cassette of ${subject} in ${folders[0]}.`,
      `Record one:\n  ${hints.record}`,
    );
  }
  const problem =
    model === undefined
      ? `There are several cassettes of ${subject}.`
      : `There is no cassette of ${subject} and ${model}.`;
  throw new InputError(problem, `Pick one with ${hints.flag}. ${offerChoices(model ?? "", known)}`);
}

export function freezeCassette(path: string, cwd: string): FrozenCassette {
  const inPackage = isWithin(shipped("recordings"), path)
    ? `dhelix-e2e/${relative(shipped(), path)}`
    : path;
  const label = isWithin(cwd, path) ? relative(cwd, path) : inPackage;
  const text = readTextFile(path, MAX_CASSETTE_BYTES);
  return { label, origin: parseCassette(text, label).origin, text };
}

/** The cassette that a program has named. `record` says how to record one. Throws InputError. */
export function namedCassette(
  path: string,
  cwd: string,
  record: string,
): Pick<CassetteFile, "path" | "model" | "repeat"> {
  if (!existsSync(path))
    throw new InputError(`There is no cassette at ${path}.`, `Record one:\n  ${record}`);
  return { path, model: freezeCassette(path, cwd).origin.model, repeat: 0 };
}

/** The cassette at `path`, or all that are in that folder and below it. Throws InputError. */
export function cassettesAt(path: string): string[] {
  if (!existsSync(path)) {
    throw new InputError(`${path} does not exist.`, "Name a cassette, or a folder of them.");
  }
  if (!statSync(path).isDirectory()) return [path];
  const all = readdirSync(path, { recursive: true, encoding: "utf8" });
  const names = all.filter((name) => name.endsWith(".json"));
  if (names.length === 0) {
    throw new InputError(
      `There is no cassette in ${path}.`,
      "Record one with `dhelix-e2e run --record`.",
    );
  }
  return names.sort().map((name) => join(path, name));
}
