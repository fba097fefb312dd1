import { duration, milliseconds, nonEmptyText } from "@dhelix-e2e/base/input/fields";
import * as z from "zod";
import type { CheckOutcome } from "../../domain/check-result.ts";
import { lastLines } from "../../sandbox/command.ts";
import { RelayClient } from "../acceptance/relay-client.ts";
import { type Step, stepSchema } from "../acceptance/step.ts";
import { Visitor } from "../acceptance/visitor.ts";
import { failed, passed } from "../kit/check.ts";
import { blameToolchain, execute, resolveCommand } from "./build-tool.ts";
import { clearLeftovers } from "./leftovers.ts";
import { defineProjectCheck } from "./project-check.ts";

const START_TIMEOUT_MS = 120_000;

async function walkThrough(steps: readonly Step[], relay: RelayClient): Promise<CheckOutcome> {
  const visitor = new Visitor(relay);
  const results = steps.map(({ name, request, run }) => ({
    name: name ?? request ?? run,
    verdict: "not run",
  }));
  for (const [at, step] of steps.entries()) {
    const message = await visitor.take(step);
    Object.assign(results[at] ?? {}, {
      verdict: message === undefined ? "passed" : "failed",
      message,
    });
    if (message === undefined) continue;
    const label = [step.name, step.request ?? step.run].filter(Boolean).join(": ");
    const data = { steps: results, output: lastLines(relay.log.text) };
    return failed(`step ${at + 1} of ${steps.length} (${label}): ${message}`, data);
  }
  return passed(`${steps.length} of ${steps.length} acceptance steps held`, { steps: results });
}

/** Uses the built project as a user would, and so depends on none of its tests. */
export const acceptance = defineProjectCheck({
  type: "acceptance",
  fields: {
    build: nonEmptyText.optional(),
    start: nonEmptyText.optional(),
    ready: z.string().startsWith("/").default("/"),
    startTimeout: duration.optional(),
    steps: z.array(stepSchema).min(1),
  },
  problem: ({ start, steps }) =>
    !start && steps.some(({ request }) => request)
      ? 'needs "start", the command that starts the server'
      : undefined,
  run: ({ build, start, ready, startTimeout, steps }, project) =>
    project.withScratch(async (copy) => {
      if (!copy.files.exists(project.dir)) return failed(`there is no ${project.dir}`);
      if (build !== undefined) {
        const command = await resolveCommand(build, project, copy);
        await clearLeftovers(copy.files.root, []);
        const { code, summary, evidence } = await execute(command, project, copy);
        if (code !== 0) return failed(`nothing could be tried, as ${summary}`, evidence);
      }
      const server = start === undefined ? undefined : await resolveCommand(start, project, copy);
      const relay = new RelayClient(copy.sandbox, project.dir);
      try {
        if (server) {
          const timeoutMs = milliseconds(startTimeout) ?? START_TIMEOUT_MS;
          const { error, status = null } = await relay.ask({
            do: "start",
            line: server.line,
            ready,
            timeoutMs,
          });
          if (error !== undefined) {
            blameToolchain(server.line, status, project);
            await relay.close();
            return failed(`\`${server.line}\` ${error}`, {
              command: server.line,
              output: lastLines(relay.log.text),
            });
          }
        }
        return await walkThrough(steps, relay);
      } finally {
        await relay.close();
      }
    }),
});
