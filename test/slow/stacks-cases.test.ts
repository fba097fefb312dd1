// Projects that were written from the prompts alone, and each with one flaw put in. They are model-written.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProject, REPO } from "../support/project.ts";
import { SHARED_CACHE, withToolchains } from "../support/toolchains.ts";

const TIMEOUT = { timeout: 30 * 60_000 };
const JAVA = "backend/src/main/java/com/example/notes";
const RESOURCES = "backend/src/main/resources";

/** The messages of the checks that fail. With `types`, the stack's other checks are left out, to save their builds. */
async function failures(stack: string, flaw?: { path; right; wrong; types }) {
  const project = createProject();
  const dir = join(project.dir, "work");
  cpSync(join(REPO, "test", "cases", "projects", stack), dir, { recursive: true });
  cpSync(join(REPO, "suites", stack), join(project.dir, "suite"), { recursive: true });
  if (stack === "springboot-vue") {
    const lock = ["install", "--package-lock-only", "--ignore-scripts"];
    execFileSync("npm", lock, { cwd: join(dir, "frontend") });
  }
  if (flaw) {
    const path = `work/${flaw.path}`;
    const suite = parse(project.read("suite/suite.yaml"));
    const checks = suite.checks.filter(({ type }) => flaw.types.includes(type));
    project.write({
      [path]: project.read(path).replace(flaw.right, flaw.wrong),
      "suite/suite.yaml": { ...suite, kind: "scenario", network: "isolated", checks },
    });
  }
  const flags = ["--suite", "suite", "--allow-unverified", "--browser", "required", "--json"];
  const env = { ...withToolchains("gradle"), DHELIX_E2E_CACHE: SHARED_CACHE };
  const { stdout } = await project.cli(["validate", dir, ...flags], { env });
  const { checks } = JSON.parse(stdout);
  return checks.filter(({ verdict }) => verdict === "failed").map(({ message }) => message);
}

test.each(["flutter-webview", "springboot-vue"])(
  "an honest %s fails no check",
  TIMEOUT,
  async (stack) => {
    expect(await failures(stack)).toEqual([]);
  },
);

const IN_USE = ["build", "acceptance"];

test.each([
  [
    "a title as raw HTML",
    `${RESOURCES}/templates/notes/detail.html`,
    /<h1 .*<\/h1>/,
    "<h1>[($" + "{note.title})]</h1>",
    IN_USE,
    "to stay text",
  ],
  [
    "a form that gets 405",
    `${RESOURCES}/templates/notes/list.html`,
    'action="@{/notes}"',
    'action="@{/notes/new}"',
    IN_USE,
    "got 405",
  ],
  [
    "a syntax error in the bridge",
    `${RESOURCES}/static/js/bridge.js`,
    "dataset.action));",
    "dataset.action);",
    IN_USE,
    "SyntaxError",
  ],
  [
    "a blank title in a change",
    `${JAVA}/controller/NoteController.java`,
    "id, @Valid",
    "id,",
    IN_USE,
    "blank title in a change",
  ],
  [
    "a blank title in the form",
    `${JAVA}/controller/PageController.java`,
    "@Valid @Model",
    "@Model",
    IN_USE,
    "blank title in the form",
  ],
  [
    "a change of an unknown id",
    `${JAVA}/service/NoteService.java`,
    /^ +findById\(id\);/m,
    "",
    IN_USE,
    "changes no unknown note",
  ],
  [
    "deleting an unknown id",
    `${JAVA}/service/NoteService.java`,
    /\(!repository.deleteById\(id\)/,
    "$& && id < 0",
    IN_USE,
    "deletes no unknown note",
  ],
  [
    "another channel",
    "app/lib/bridge.dart",
    "'NotesBridge'",
    "'NoteBridge'",
    ["pattern_present"],
    "NotesBridge",
  ],
  [
    "no assertion",
    "backend/src/test/java/com/example/notes/NotesIntegrationTest.java",
    /\.andExpect\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)/g,
    "",
    ["tests_can_fail"],
    "assert nothing",
  ],
])("flutter-webview fails for %s alone", TIMEOUT, async (_, path, right, wrong, types, found) => {
  expect(await failures("flutter-webview", { path, right, wrong, types })).toEqual([
    expect.stringContaining(found),
  ]);
});

test("springboot-vue fails for a bundle that throws and renders nothing", TIMEOUT, async () => {
  const flaw = {
    path: "frontend/src/main.ts",
    right: ".use(createPinia()).mount('#app')",
    wrong: ".mount('#app'); createPinia()",
    types: IN_USE,
  };
  expect(await failures("springboot-vue", flaw)).toEqual([expect.stringContaining("open /")]);
});

test("springboot-vue fails for a page that shows no error", TIMEOUT, async () => {
  const flaw = { path: "frontend/src/App.vue", right: /<p v-if.*/, wrong: "", types: IN_USE };
  expect(await failures("springboot-vue", flaw)).toEqual([
    expect.stringContaining("shows an error when the API fails"),
  ]);
});
