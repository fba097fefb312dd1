/** Checks of one-turn tasks. */

import { posix } from "node:path";
import { shellLine, unique } from "@dhelix-e2e/base";
import { nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { readsOf } from "../domain/reads.ts";
import { type CheckContext, defineCheck, failed, passed, unverified } from "./kit/check.ts";

/** A pass needs a check. This one serves a session whose test asserts by itself. */
export const turnsCompleted = defineCheck({
  type: "turns_completed",
  isGuard: true,
  description: "Every turn completed.",
  fields: {},
  run(_spec, { scope }) {
    if (scope.length === 0) return unverified("no prompt was sent");
    const open = scope.find(({ status }) => status !== "completed");
    if (open) return failed(`turn ${open.index} did not complete`);
    return passed(`turns completed: ${scope.length}`);
  },
});

export const replyGiven = defineCheck({
  type: "reply_given",
  description: "The last reply is not empty.",
  fields: {},
  run(_spec, { scope }) {
    const length = scope.at(-1)?.reply.trim().length ?? 0;
    return length > 0
      ? passed(`the reply has ${length} characters`)
      : failed("the agent's reply is empty");
  },
});

const SOURCE_FILE =
  /\.([cm]?[jt]sx?|py|go|rs|java|kts?|scala|c|cc|cpp|h|hpp|cs|rb|php|swift|m|dart|vue|svelte|exs?|erl|hs|ml|clj|lua|pl|r|jl|zig|sh|sql)$/i;

export const isSourceFile = (path: string): boolean => SOURCE_FILE.test(path);

/** Where the agent was to clone a repository, and the commit that it was to check out. */
const cloneFields = {
  clone: workspacePath.describe("The folder into which the agent was to clone the repository."),
  revision: nonEmptyText.describe("The commit that it was to check out."),
};

export interface Clone {
  /** Undefined when the folder is no repository. */
  head: string | undefined;
  /** The files of the wanted revision, so that none which the agent added counts. */
  files: string[];
}

/** A clone's settings can run programs, so git reads it only in a sandbox. */
function inspectClone(
  { clone, revision }: { clone: string; revision: string },
  context: CheckContext,
): Promise<Clone> {
  return context.shared(`clone ${clone} ${revision}`, () =>
    context.withScratch(async ({ shell }) => {
      const git = async (...args: string[]): Promise<string | undefined> => {
        const words = ["git", "--no-replace-objects", `--git-dir=${clone}/.git`, ...args];
        const { code, stdout } = await shell(shellLine(words));
        return code === 0 ? stdout : undefined;
      };
      const head = await git("rev-parse", "--verify", "HEAD");
      const tree = await git("ls-tree", "-rz", "--name-only", "--full-tree", revision);
      return { head: head?.trim(), files: tree?.split("\0").filter(Boolean) ?? [] };
    }),
  );
}

export const repositoryCloned = defineCheck({
  type: "repository_cloned",
  description: "A tool call ran `git clone` or `git fetch`, and the commit is checked out.",
  fields: cloneFields,
  async run(spec, context) {
    const { head, files } = await inspectClone(spec, context);
    if (head === undefined) return failed(`${spec.clone} is not a git repository with a commit`);
    if (head !== spec.revision) {
      return failed(`expected ${spec.clone} at ${spec.revision}, found ${head}`);
    }
    if (!files.some((file) => context.files.exists(posix.join(spec.clone, file)))) {
      return failed(`no file of ${head} is checked out in ${spec.clone}`);
    }
    const answered = context.scope.flatMap((turn) => turn.toolUses).filter(({ result }) => result);
    const actions = answered.flatMap((use) => use.actions);
    const ranGit = actions.some(({ command = "" }) => /\bgit\b.*\b(clone|fetch)\b/s.test(command));
    return ranGit
      ? passed(`${spec.clone} was cloned, and is at ${head}`)
      : failed("no tool call ran git clone or git fetch");
  },
});

export const sourcesRead = defineCheck({
  type: "sources_read",
  description: "Tool calls read source files of the commit.",
  fields: { ...cloneFields, min: z.int().positive().describe("The fewest files.") },
  async run(spec, context) {
    const { files } = await inspectClone(spec, context);
    const wasRead = (file: string): boolean => {
      const path = posix.join(spec.clone, file);
      const versions = [context.files.readText(path) ?? ""];
      return context.scope.some((turn) => readsOf(turn, path, versions).length > 0);
    };
    const read = files.filter(isSourceFile).filter(wasRead);
    const message = `${read.length} source files of the repository were read; ${spec.min} are needed`;
    return (read.length >= spec.min ? passed : failed)(message, { files: read });
  },
});

const withoutCodeBlocks = (markdown: string, standIn = ""): string =>
  markdown.replace(/^ {0,3}(```|~~~).*?(?:^ {0,3}\1|$(?![\s\S]))/gms, standIn);

/** The titles that have some text below them, in their own section or a subsection. */
export function filledHeadings(markdown: string): string[] {
  const open: { level: number; title: string }[] = [];
  const filled = new Set<string>();
  for (const line of withoutCodeBlocks(markdown, "code").split("\n")) {
    const [, marks, title = ""] = /^ {0,3}(#{1,6})\s(.*)/.exec(line) ?? [];
    if (marks) {
      while ((open.at(-1)?.level ?? 0) >= marks.length) open.pop();
      const bare = title.replace(/[#*_`:]|^[\d.\s]+/g, "");
      open.push({ level: marks.length, title: bare.trim().toLowerCase() });
    } else if (/[\p{L}\p{N}]/u.test(line)) for (const section of open) filled.add(section.title);
  }
  return [...filled];
}

export const documentHeadings = defineCheck({
  type: "document_headings",
  description: "A Markdown document has the headings, each with text below it.",
  fields: {
    path: workspacePath.describe("The document."),
    headings: z.array(nonEmptyText).min(1).describe("The headings."),
  },
  run({ path, headings }, { files }) {
    const text = files.readText(path);
    if (text === undefined) return failed(`${path} does not exist`);
    const found = filledHeadings(text);
    const missing = headings.filter((heading) => !found.includes(heading.toLowerCase()));
    if (missing.length > 0) {
      return failed(`${path} has no section with text under: ${missing.join(", ")}`);
    }
    return passed(`${path} has text under all ${headings.length} headings`);
  },
});

const SPAN_OR_LINK = /`([^`\n]+)`|\]\(([^)\s]{1,500})\)/g;
const RELATIVE_PATH = /^[\p{L}\p{N}_.@+[\]-]+(?:\/[\p{L}\p{N}_.@+[\]-]+)*$/u;
/** Such as Node.js, or a module on a host. */
const NO_FILE = /^[A-Z]\w+\.js$|^[\w.-]+\.(?:com|org|net|io|dev|in)\//;

/** Code spans and link targets that look like files: a source file's name, or a path that ends in an extension. */
export function citedPaths(markdown: string): string[] {
  const cited = [...withoutCodeBlocks(markdown).matchAll(SPAN_OR_LINK)]
    .map(([, span, link]) => (span ?? link ?? "").replace(/^\.\/|(?::\d[\d:-]*|#[\w-]*)$/g, ""))
    .filter((path) => RELATIVE_PATH.test(path) && !NO_FILE.test(path) && !/^\.\w+$/.test(path))
    .filter((path) => isSourceFile(path) || /\/.*\.[a-z]{1,5}$/.test(path));
  return [...new Set(cited)];
}

export const citedFilesExist = defineCheck({
  type: "cited_files_exist",
  description: "Every path that a document has in backticks or in a link is a file of the commit.",
  fields: {
    ...cloneFields,
    path: workspacePath.describe("The document."),
    min: z.int().positive().describe("The fewest files that it must cite."),
  },
  async run(spec, context) {
    const text = context.files.readText(spec.path);
    if (text === undefined) return failed(`${spec.path} does not exist`);
    const { files } = await inspectClone(spec, context);
    // Prose often shortens a path to its end.
    const fileFor = (path: string): string | undefined =>
      files.find((file) => file === path) ??
      files.find((file) => `/${spec.clone}/${file}`.endsWith(`/${path}`));
    const cited = citedPaths(text);
    const missing = cited.filter((path) => fileFor(path) === undefined);
    if (missing.length > 0) {
      const named = missing.slice(0, 10).join(", ");
      const message = `${spec.path} cites files that the repository does not have: ${named}`;
      return failed(message, { missing });
    }
    const found = unique(cited.map(fileFor));
    const message = `${spec.path} cites ${found.length} files of the repository; ${spec.min} are needed`;
    return (found.length >= spec.min ? passed : failed)(message, { files: found });
  },
});
