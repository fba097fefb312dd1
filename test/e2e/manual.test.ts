import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { followPage } from "../support/manual.ts";
import { BIN, createProject, REPO } from "../support/project.ts";

const read = (page: string) => readFileSync(join(REPO, page), "utf8");
const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(REPO, "docs"), { recursive: true }).map((name) => `docs/${name}`),
].filter((page) => page.endsWith(".md"));

test("the README's offline commands print what it shows", async () => {
  const project = createProject();
  symlinkSync(BIN, join(project.root, "dhelix-e2e"));
  const env = { HOME: project.home, PATH: `${project.root}:${process.env.PATH}` };
  expect((await followPage("README.md", project, env)).blocksRun).toBe(2);
  expect(project.read("report.html")).toContain("context-retention");
});

test("every link in the manual leads to a file, and to a heading if it names one", () => {
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return existsSync(join(REPO, target)) && (!anchor || anchorsOf(target).includes(anchor))
          ? []
          : [`${page}: ${link}`];
      },
    ),
  );
  expect(broken).toEqual([]);
});
