import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sourceStack } from "../src/drivers/source-stack.ts";

/** Puts the first line of the script at line 11 of the source. */
const MAP = JSON.stringify({
  version: 3,
  sources: ["../src/loop.ts"],
  names: [],
  mappings: "AAUA",
});
const CODE = 'function step() { throw new Error("lost"); }\nstep();\n';

function agentWith(files: Record<string, string>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "my agent-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "dist"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  return root;
}

const seenAt = (folder: string, shownAt = folder) => ({
  readable: [folder],
  sandbox: { pathInside: () => shownAt },
});

test.each([
  ["inline", "main.mjs", `data:application/json;base64,${btoa(MAP)}`, {}],
  ["named", "main.cjs", "other.map", { "dist/other.map": MAP }],
  ["beside the file", "main.mjs", undefined, { "dist/main.mjs.map": MAP }],
])("a map that is %s gives the original line", (_, name, url, more) => {
  const comment = url ? `//# sourceMappingURL=${url}\n` : "";
  const root = agentWith({ [`dist/${name}`]: CODE + comment, ...more });
  const { stderr } = spawnSync(process.execPath, [join(root, "dist", name)], { encoding: "utf8" });
  const [mapped, unmapped] = sourceStack(stderr, seenAt(root));
  expect(mapped).toBe(`    at step (${root}/src/loop.ts:11:1)`);
  expect(unmapped).toContain(`${name}:2:1`);
});

test("a frame names a file as the sandbox shows it", () => {
  const root = agentWith({ "dist/a.js": CODE, "dist/a.js.map": MAP });
  const stack = sourceStack("Error: lost\n    at /host/dist/a.js:1:25\n", seenAt(root, "/host"));
  expect(stack).toEqual(["    at /host/src/loop.ts:11:1"]);
});

test("a map that is broken, or lies outside the agent's files, adds nothing", () => {
  const root = agentWith({
    "dist/broken.js": CODE,
    "dist/broken.js.map": "{",
    "dist/named.js": `${CODE}//# sourceMappingURL=../outside.map`,
    "dist/linked.js": CODE,
    "outside.map": MAP,
  });
  symlinkSync("../outside.map", join(root, "dist/linked.js.map"));
  const frames = ["broken", "named", "linked"].map((name) => `    at ${root}/dist/${name}.js:1:25`);
  expect(sourceStack(frames.join("\n"), seenAt(join(root, "dist")))).toEqual([]);
});
