// A small OCI image, made of this machine's own shell, a few tools and the libraries that they and Node load.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "../../packages/sandbox/src/confinement/environment.ts";

const TOOLS = ["bash", "sh", "cat", "env", "ls", "mkdir", "cp", "chmod", "chown", "sleep"];

const umoci = (...args: string[]) => execFileSync("umoci", args, { stdio: "pipe" });

interface Recipe {
  /** Executable, by their paths in the image. */
  files?: Record<string, string>;
  /** Flags of `umoci config`. */
  config?: string[];
  /** Leaves out the libraries that only Node needs. */
  tooBare?: boolean;
}

/** Returns its reference. */
export function makeImage(
  folder: string,
  { files = {}, config = [], tooBare = false }: Recipe = {},
) {
  const root = join(folder, "root");
  const put = (from: string, to: string) => cpSync(realpathSync(from), join(root, to));
  const programs = TOOLS.map((name) => findProgram(name, "/usr/bin:/bin") ?? name);
  for (const [at, program] of programs.entries()) put(program, `bin/${TOOLS[at]}`);
  const loaded = execFileSync("ldd", [...programs, ...(tooBare ? [] : [process.execPath])], {
    encoding: "utf8",
  });
  for (const library of new Set(loaded.match(/\/\S+(?= \(0x)/g))) put(library, library);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content, { mode: 0o755 });
  }
  const layout = join(folder, "layout");
  umoci("init", "--layout", layout);
  umoci("new", "--image", `${layout}:test`);
  umoci("insert", "--rootless", "--image", `${layout}:test`, root, "/");
  if (config.length > 0) umoci("config", "--image", `${layout}:test`, ...config);
  return `oci:${layout}:test`;
}
