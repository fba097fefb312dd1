import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { starterAgentFile } from "@dhelix-e2e/agents";
import { InputError, messageOf, shellLine } from "@dhelix-e2e/base";
import { idFromName } from "@dhelix-e2e/base/input";
import { starterFiles } from "@dhelix-e2e/core/suite";

/** The files to write, by path within the new folder, and the commands to try next. */
function starter(
  id: string,
  folder: string,
  isAgent: boolean,
): { texts: Record<string, string>; commands: string[][] } {
  if (isAgent) {
    const file = join(folder, "agent.yaml");
    return {
      texts: { "agent.yaml": starterAgentFile(id) },
      commands: [
        ["doctor", "--agent", file],
        ["run", "--agent", file, "--probe", "tool-use", "--mode", "scripted"],
      ],
    };
  }
  const suite = join(folder, "suite.yaml");
  return {
    texts: starterFiles(id),
    commands: [
      ["lint", suite],
      ["run", "--suite", suite, "--agent", "reference", "--mode", "scripted"],
    ],
  };
}

export async function init(
  name: string,
  words: string[],
  { agent = false }: { agent?: boolean } = {},
): Promise<void> {
  if (words.length > 0 && !agent) {
    throw new InputError(
      "Only an agent has a command.",
      "Add --agent, or give just the name of the new suite.",
    );
  }
  const folder = name.replace(/\.ya?ml$/i, "");
  const id = folder.trim() === "" ? undefined : idFromName(basename(resolve(folder)));
  if (id === undefined) {
    throw new InputError(
      `"${name}" has no letter or digit to make an id of.`,
      "Try a name such as my-suite.",
    );
  }
  const { texts, commands } = starter(id, folder, agent);
  const files = Object.entries(texts).map(([path, text]) => ({
    path: join(folder, path),
    text,
  }));
  const taken = files.find(({ path }) => existsSync(path));
  if (taken) {
    throw new InputError(
      `${taken.path} already exists, so nothing was written.`,
      "Choose another name.",
    );
  }
  try {
    for (const { path, text } of files) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: "wx" });
    }
  } catch (error) {
    throw new InputError(
      `${folder} cannot be written: ${messageOf(error)}`,
      "Choose a writable folder.",
    );
  }
  if (words.length > 0)
    return (await import("./connect.ts")).connect(id, join(folder, "agent.yaml"), words);
  const next = commands.map((one) => `  ${shellLine(["dhelix-e2e", ...one])}\n`);
  process.stdout.write(
    `${files.map(({ path }) => `Wrote ${path}\n`).join("")}\n${agent ? "Set its command, and try it" : "Try it"}:\n${next.join("")}`,
  );
}
