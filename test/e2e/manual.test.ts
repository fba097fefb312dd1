import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createProject, REPO } from "../support/project.ts";

const read = (page: string) => readFileSync(join(REPO, page), "utf8");
const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(REPO, "docs")).map((name) => `docs/${name}`),
].filter((page) => page.endsWith(".md"));

test("the README's offline commands work for a newcomer", async () => {
  const lines = /```sh offline\n([^`]+)```/.exec(read("README.md"))?.[1].trim().split("\n") ?? [];
  expect(lines.length).toBeGreaterThan(3);
  const project = createProject();
  const asNewcomer = { env: { DHELIX_E2E_HOME: undefined } };
  project.onCleanup(() => project.cli(["daemon", "stop"], asNewcomer));
  for (const line of lines) {
    const { code, stderr } = await project.cli(line.split(" ").slice(1), asNewcomer);
    expect(code, `${line}\n${stderr}`).toBe(0);
  }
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
