import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../../../test/support/project.ts";
import { createRepository } from "../../../test/support/repository.ts";
import { serve } from "../../../test/support/upstream.ts";
import type { CheckContext } from "../src/checks/kit/check.ts";
import { protocolWire } from "../src/checks/protocol.ts";
import { citedPaths, filledHeadings } from "../src/checks/task.ts";
import { resolveRepository } from "../src/run/planning/repository.ts";

test("citations are paths, not every code span", () => {
  const text =
    "`./src/a.ts:12` [b](lib/b.py#L3) `c.go` `Node.js` `res.json` `I/O` `.ts` `src/*.ts` [x](https://example.invalid/y.js)";
  expect(citedPaths(`${text}\n\`\`\`\n\`in/code.js\`\n\`\`\`\n`)).toEqual([
    "src/a.ts",
    "lib/b.py",
    "c.go",
  ]);
});

test("a heading counts only with text below it, and not inside code", () => {
  const text =
    "## 1. **Overview**\r\n### Part\r\nWords\r\n## Empty\r\n\r\n## Flow\r\n```\r\n# Hidden\r\nx\r\n```\r\n";
  expect(filledHeadings(text)).toEqual(["overview", "part", "flow"]);
});

test.each([
  ["passed", [{}, { continued: true }]],
  ["failed", [{}, {}]],
  ["failed", [{}, { continued: true }, { transport: "http" }]],
  ["failed", []],
])("the WebSocket harness has %s after %j", async (verdict, changes) => {
  const wanted = { wire: "responses", transport: "websocket" };
  const context = {
    scope: [{ exchanges: changes.map((change) => ({ ...wanted, ...change })) }],
  } as unknown as CheckContext;
  expect(await protocolWire.run({ type: "protocol_wire", ...wanted }, context)).toMatchObject({
    verdict,
  });
});

test("a remote repository's HEAD and annotated tag resolve to commits", async () => {
  const project = createProject();
  const { dir, git, first, head } = createRepository(project);
  git("update-server-info");
  const origin = await serve(async ({ url = "" }, response) => {
    const content = await readFile(join(dir, url.split("?")[0])).catch(() => undefined);
    response.writeHead(content ? 200 : 404).end(content);
  });
  const resolve = (ref: string) => resolveRepository(`${origin}/.git${ref}`, project.dir);
  expect(await resolve("")).toEqual({ location: `${origin}/.git`, revision: head });
  expect((await resolve("#v1")).revision).toBe(first);
  await expect(resolve("#v9")).rejects.toThrow("no branch or tag named v9");
  await expect(
    resolveRepository(origin.replace("//", "//me:secret@"), project.dir),
  ).rejects.toThrow("may hold a credential");
});
