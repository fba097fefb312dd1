import { lstatSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { duration, milliseconds, nonEmptyText, workspacePath } from "@dhelix-e2e/base/input";
import { failed, type Scratch } from "@dhelix-e2e/core/checks";
import { lastLines } from "@dhelix-e2e/sandbox";
import * as z from "zod";
import { isPageStep, stepSchema } from "../acceptance/step.ts";
import { buildOf } from "./build.ts";
import { blameToolchain, executeAfresh, resolveCommand } from "./build-tool.ts";
import { clearLeftovers } from "./leftovers.ts";
import { defineProjectCheck } from "./project-check.ts";

const START_TIMEOUT_MS = 120_000;

/** Runs before any of the project's code has run in the copy. */
async function layDownBuilt(built: Map<string, Buffer>, { files }: Scratch): Promise<void> {
  await clearLeftovers(files.root);
  for (const [path, content] of built) {
    const target = join(files.root, path);
    // The agent may have left a link where a folder should be, and nothing is written through one.
    const parts = path.split("/");
    const above = parts.map((_, at) => join(files.root, ...parts.slice(0, at + 1)));
    const link = above.find((one) => lstatSync(one, { throwIfNoEntry: false })?.isSymbolicLink());
    if (link !== undefined) await rm(link);
    await mkdir(dirname(target), { recursive: true });
    await rm(target, { force: true });
    await writeFile(target, content, { flag: "wx", mode: 0o755 });
  }
}

/** Uses the built project as a user would, and so depends on none of its tests. */
export const acceptance = defineProjectCheck({
  type: "acceptance",
  description:
    "The built project does what a user would ask of it: every step holds. It uses none of the project's tests.",
  fields: {
    build: nonEmptyText.optional().describe("A shell line that builds the project first."),
    built: z
      .array(nonEmptyText)
      .min(1)
      .optional()
      .describe("Components whose `build` checks give the artefacts to use."),
    frontEnd: z
      .strictObject({
        dir: workspacePath.describe("The folder of its built files."),
        api: z
          .string()
          .startsWith("/")
          .default("/api")
          .describe("Requests under this path go to the server."),
      })
      .optional()
      .describe("Serves a built front end to the steps in a page. It needs `built`."),
    start: nonEmptyText
      .optional()
      .describe("A shell line that starts the server, on the port in `{port}` or `PORT`."),
    ready: z
      .string()
      .startsWith("/")
      .default("/")
      .describe("The path that answers once the server is ready."),
    startTimeout: duration
      .optional()
      .describe("How long the server may take to be ready. The default is 2m."),
    steps: z
      .array(stepSchema)
      .min(1)
      .describe("What is tried, in order, up to the first failure. Each step has 60 s."),
  },
  problem({ start, built, frontEnd, steps }) {
    if (frontEnd && !built) return 'needs "built", the components whose builds make the front end';
    if (steps.find(isPageStep)?.open === undefined && steps.some(isPageStep)) {
      return 'must "open" a page before it uses one';
    }
    const needsServer = steps.some((step) => step.request || (isPageStep(step) && !frontEnd));
    return needsServer && !start ? 'needs "start", the command that starts the server' : undefined;
  },
  async run(spec, project) {
    const { build, built: components = [], frontEnd, start, ready, startTimeout, steps } = spec;
    const { RelayClient } = await import("../acceptance/relay-client.ts");
    const { walk } = await import("./acceptance-walk.ts");
    if (!project.files.exists(project.dir)) return failed(`there is no ${project.dir}`);
    const built = new Map<string, Buffer>();
    for (const component of components) {
      const { outcome, files } = await buildOf(component, project);
      if (!files) return failed(`nothing could be tried, as ${outcome.message}`, outcome.data);
      for (const [path, content] of files) built.set(path, content);
    }
    return project.withScratch(async (copy) => {
      if (built.size > 0) await layDownBuilt(built, copy);
      if (build !== undefined) {
        const { code, summary, evidence } = await executeAfresh(build, project, copy);
        if (code !== 0) return failed(`nothing could be tried, as ${summary}`, evidence);
      }
      const server = start === undefined ? undefined : await resolveCommand(start, project, copy);
      const relay = new RelayClient(copy.sandbox, project.dir);
      if (server) {
        const { line } = server;
        const timeoutMs = milliseconds(startTimeout) ?? START_TIMEOUT_MS;
        const { error, status = null } = await relay.ask({ do: "start", line, ready }, timeoutMs);
        if (error !== undefined) {
          blameToolchain(line, status, project);
          await relay.close();
          const output = lastLines(relay.log.text);
          return failed(`\`${line}\` ${error}`, { command: line, output });
        }
      }
      return walk(steps, { relay, frontEnd, built }, project);
    });
  },
});
