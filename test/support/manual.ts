// Follows a page of the manual as its reader would. The words after a code block's language say what to do with it:
//   run, or run exit=1   run these commands, in the folder that the last ones ended in
//   output               the last commands printed these lines, in this order; `…` stands for any text
//   file=PATH            write this file or, for a diff, change it
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect } from "vitest";
import { type Project, REPO } from "./project.ts";

/** Runs a script in bash as GitHub does, with both of its streams in `output`. */
export function runShell(script: string, cwd: string, env: object) {
  const child = spawn("bash", ["-e", "-o", "pipefail", "-c", `exec 2>&1\n${script}`], {
    cwd,
    env: { ...env },
    stdio: ["ignore", "pipe", "ignore"],
  });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
  });
  return new Promise<{ code: number | null; output: string }>((resolve) =>
    child.on("close", (code) => resolve({ code, output })),
  );
}

function applyDiff(path: string, diff: string) {
  const side = (mark: string) =>
    diff
      .split("\n")
      .filter((line) => line.startsWith(mark))
      .map((line) => line.slice(1))
      .join("\n");
  const text = readFileSync(path, "utf8");
  expect(text).toContain(side("-"));
  writeFileSync(path, text.split(side("-")).join(side("+")));
}

function expectPrinted(output: string, shown: string) {
  let rest = output;
  for (const piece of shown.split(/[…\n]/).filter(Boolean)) {
    expect(rest, `in the output\n${output}`).toContain(piece);
    rest = rest.slice(rest.indexOf(piece) + piece.length);
  }
}

/** Resolves to the folder that the reader ends in, and the number of blocks that were run. */
export async function followPage(page: string, project: Project, env: object) {
  const tokens = new MarkdownIt().parse(readFileSync(join(REPO, page), "utf8"), {});
  const cwdFile = join(project.root, "cwd");
  let cwd = project.dir;
  let output = "";
  let blocksRun = 0;
  for (const { info, content } of tokens.filter(({ type }) => type === "fence")) {
    const [language, ...words] = info.split(" ");
    const marks = new URLSearchParams(words.join("&"));
    if (marks.has("run")) {
      const result = await runShell(`trap 'pwd > ${cwdFile}' EXIT\n${content}`, cwd, env);
      expect(result.code, content + result.output).toBe(Number(marks.get("exit")));
      output = result.output;
      cwd = readFileSync(cwdFile, "utf8").trim();
      blocksRun += 1;
    } else if (marks.has("output")) {
      expectPrinted(output, content);
    } else if (marks.has("file")) {
      const path = join(cwd, marks.get("file") ?? "");
      mkdirSync(dirname(path), { recursive: true });
      if (language === "diff") applyDiff(path, content);
      else writeFileSync(path, content);
    }
  }
  return { cwd, blocksRun };
}
