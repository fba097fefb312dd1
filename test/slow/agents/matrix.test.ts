// The upstream is scripted, so a pass here says nothing about any real model.

import { expect, test } from "vitest";
import { tableDialect } from "../../../packages/agents/src/dialects/table.ts";
import { KNOWN_TOOLS } from "../../../packages/agents/src/dialects/tools.ts";
import { HARNESSES } from "../../../packages/agents/src/launch/harnesses.ts";
import { completeTasks, probesAndTasks } from "../../../packages/core/src/run/planning/tasks.ts";
import { createProject, eventsOf } from "../../support/project.ts";
import { createRepository } from "../../support/repository.ts";
import { playScript, startUpstream } from "../../support/upstream.ts";
import { AGENTS, outcomes, runAgent, SLOW } from "./installed.ts";

const ENDPOINTS = {
  chat_completion: "chat/completions",
  responses: "responses",
  messages: "messages",
} as const;
const TYPES = Object.keys(ENDPOINTS) as (keyof typeof ENDPOINTS)[];

const cells = HARNESSES.flatMap((harness) =>
  AGENTS.filter(({ id }) => id === harness.agent).flatMap((agent) =>
    TYPES.map((type) => ({ harness, agent, type })),
  ),
);

test.skipIf(cells.length === 0).each(cells)(
  "$harness.id on $type",
  SLOW,
  async ({ harness, agent, type }) => {
    const project = createProject();
    const request = { repo: createRepository(project).dir };
    const [{ script = [], turns }] = await completeTasks(probesAndTasks(request), request, {
      env: {},
      cwd: project.dir,
    });
    const encode = tableDialect(KNOWN_TOOLS).encoder("/workspace");
    const upstream = await startUpstream(type, playScript(script, [turns[0].prompt], encode));

    const args = [
      "--repo",
      request.repo,
      "--model",
      "scripted-upstream",
      "--base-url",
      `${upstream.url}/${ENDPOINTS[type]}`,
    ];
    const { report, session } = await runAgent(project, agent, args, harness.id);

    expect(outcomes(report)).toEqual(["architecture-doc"]);
    const exchanges = eventsOf(session).filter((event) => event.type === "exchange");
    const { wire, transport } = harness;
    // One for each step, so no title or summary was asked for.
    expect(exchanges).toMatchObject(
      script[0].map((_, at) => ({
        wire,
        transport,
        continued: transport === "websocket" && at > 0,
      })),
    );
    for (const { body } of upstream.calls) {
      expect(body.model).toBe("scripted-upstream");
      expect(body.previous_response_id).toBeUndefined();
      expect(body.thinking ?? { type: "disabled" }).toEqual({ type: "disabled" });
      if (harness.id === "opencode-responses" && type === "responses") {
        expect(body.store).toBe(false);
      }
    }
  },
);
