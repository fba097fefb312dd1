import { createHash } from "node:crypto";
import { createReadStream, existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { asObject, asString, InputError } from "@dhelix-e2e/base";
import type { AgentInstall, AgentSearch } from "@dhelix-e2e/core";
import { findProgram } from "@dhelix-e2e/sandbox";
import {
  checkoutVersion,
  examineBuild,
  isBuilt,
  packageJsonIn,
  packageRootOf,
} from "../launch/checkout.ts";
import { type Adapter, named } from "./adapter.ts";

const FINGERPRINT_BYTES = 1024 * 1024;

/** An agent that is a program on PATH, named like its id. */
export interface Program extends Omit<Adapter, "installHint" | "locate"> {
  npmPackage: string;
  /** The name under which its older releases were published. */
  formerPackage?: string;
  /** For an agent that talks to its vendor's service: the variable that usually holds its login. */
  login?: string;
}

const installHintFor = ({ id, npmPackage }: Program): string =>
  `Install it with \`npm install --global ${npmPackage}\`, put ${id} on PATH, or give its executable with --agent-path.`;

function executableAt(path: string, cwd: string, program: Program): string {
  const given = resolve(cwd, path);
  const isFolder = statSync(given, { throwIfNoEntry: false })?.isDirectory();
  const declared = isFolder ? asString(asObject(packageJsonIn(given).bin)[program.id]) : "";
  const candidates = isFolder
    ? [declared, program.id, `bin/${program.id}`, `node_modules/.bin/${program.id}`]
    : [""];
  const found = candidates.map((name) => findProgram(join(given, name), "")).find(Boolean);
  if (found) return found;
  throw new InputError(`There is no executable ${program.id} at ${path}.`, installHintFor(program));
}

/**
 * Installers keep each version in a file or folder of that name. The file's size and start are hashed apart from its
 * rest, since that part alone is the version in older runs.
 */
async function versionOfFile(path: string): Promise<string> {
  const named = /\/v?(\d+\.\d+\.\d+[\w.-]*)(?:\/bin)?(?:\/[^/]+)?$/.exec(path)?.[1];
  const { size } = statSync(path);
  const head = Buffer.alloc(FINGERPRINT_BYTES);
  const rest = createHash("sha256");
  let filled = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: FINGERPRINT_BYTES })) {
    const copied = chunk.copy(head, filled);
    filled += copied;
    rest.update(chunk.subarray(copied));
  }
  const start = createHash("sha256").update(head).update(`${size}`);
  const hashes = size > FINGERPRINT_BYTES ? [start, rest] : [start];
  return `${named ?? "unknown"}+file-${hashes.map((hash) => hash.digest("hex").slice(0, 8)).join(".")}`;
}

/** In a git checkout, the executable may be a build, or a launcher of one in `dist`. */
async function versionIn(
  root: string,
  executable: string,
): Promise<Pick<AgentInstall, "version" | "build">> {
  const outputs = existsSync(join(root, ".git")) ? [join(root, "dist"), executable] : [];
  for (const output of outputs) {
    if (!(await isBuilt(output))) continue;
    const { version, hash } = await examineBuild(root, output);
    return { version, build: hash };
  }
  return { version: await checkoutVersion(root) };
}

/** Finds an agent and its version by reading files alone: no agent ever runs outside a sandbox. */
async function locate(program: Program, search: AgentSearch): Promise<AgentInstall | undefined> {
  const { id, npmPackage, formerPackage, login } = program;
  const found =
    search.path === undefined
      ? findProgram(id, search.env.PATH)
      : executableAt(search.path, search.cwd, program);
  if (found === undefined) return undefined;
  const executable = realpathSync(found);
  const modules = /^.*?\/node_modules(?=\/)/.exec(executable)?.[0];
  // pnpm's launchers are scripts, not links into the package.
  const names = [npmPackage, ...(formerPackage ? [formerPackage] : [])];
  const beside = names.map((name) => join(dirname(executable), "..", name));
  const root = [packageRootOf(dirname(executable)), ...beside].find(
    (folder) => folder && names.includes(asString(packageJsonIn(folder).name)),
  );
  const install = {
    ...named(id, search.path),
    ...(root ? await versionIn(root, executable) : { version: await versionOfFile(executable) }),
    location: executable,
    command: [executable],
    readable: [modules ?? root ?? executable],
  };
  if (login === undefined) return install;
  // One vendor never gets another's credentials.
  const own = new RegExp(String.raw`^${login.split("_")[0]}_\w+$`);
  const credentials = (search.credentials ?? []).filter((name) => own.test(name));
  const selector = [...install.selector, ...credentials.flatMap((name) => ["--agent-env", name])];
  return { ...install, selector, direct: { login, credentials } };
}

export const programAdapter = (program: Program): Adapter => ({
  ...program,
  installHint: installHintFor(program),
  locate: (search) => locate(program, search),
});
