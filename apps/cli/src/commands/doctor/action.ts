import { ADAPTERS } from "@dhelix-e2e/agents";
import { messageOf } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import { withFiles } from "@dhelix-e2e/core/run";
import { findSuites } from "@dhelix-e2e/core/suite";
import {
  type Diagnosis,
  diagnoseMachine,
  diagnoseStacks,
  type StackReadiness,
} from "@dhelix-e2e/core/toolchains";
import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";
import { diagnoseRedis } from "@dhelix-e2e/daemon/redis/diagnose";
import { siteOf } from "@dhelix-e2e/library/runs/open";
import { toolchainEnvironment } from "@dhelix-e2e/sandbox";
import { toProjectRequest } from "../../flags/project.ts";
import { formatTable } from "../../output/print.ts";

function diagnoseAgents(): Promise<Diagnosis[]> {
  const findings = ADAPTERS.map(
    async ({ id: name, locate, installHint: fix }): Promise<Diagnosis> => {
      try {
        const install = await locate({ env: process.env, cwd: process.cwd() });
        return install
          ? { name, ok: true, detail: install.version }
          : { name, ok: false, detail: "not found", fix };
      } catch (error) {
        return { name, ok: false, detail: messageOf(error), fix };
      }
    },
  );
  return Promise.all(findings);
}

function diagnoseLiveModel({
  OPENAI_API_KEY: key,
  OPENAI_BASE_URL: url,
}: NodeJS.ProcessEnv): Diagnosis {
  const name = "live model";
  if (key || url) {
    return { name, ok: true, detail: `${key ? "OPENAI_API_KEY" : "OPENAI_BASE_URL"} is set` };
  }
  const fix = "set OPENAI_API_KEY, or OPENAI_BASE_URL for a local model";
  return { name, ok: false, detail: "no key; replay and scripted mode need none", fix };
}

const rowsOf = ({ name, ok, detail, fix }: Diagnosis): string[][] => [
  [name, ok ? "ok" : "missing", detail],
  ...(fix === undefined ? [] : [["", "", `to get it: ${fix}`]]),
];

function stackRows({ id, ready, needs }: StackReadiness): string[][] {
  if (ready) return [[id, "ok", [...new Set(needs.map(({ name }) => name))].join(", ")]];
  return needs
    .filter(({ ok }) => !ok)
    .flatMap(({ name, component, detail, fix }) =>
      rowsOf({
        name: id,
        ok: false,
        detail: `${name}${component ? ` (for ${component})` : ""}: ${detail}`,
        fix,
      }),
    );
}

export async function doctor(flags: { stack?: string[]; json?: boolean }): Promise<void> {
  const { stack, json } = flags;
  const { image } = withFiles(toProjectRequest(flags, "agent"));
  const suites = [...new Set(stack ?? ["all"])].flatMap((id) =>
    findSuites(id, builtInPlugins, "stack"),
  );
  const environment = toolchainEnvironment(process.env);
  const [programs, redis, stacks, agents] = await Promise.all([
    diagnoseMachine(environment.PATH),
    diagnoseRedis(siteOf({})),
    diagnoseStacks(suites, { environment, image }),
    stack ? [] : diagnoseAgents(),
  ]);
  const machine = [...programs, redis, diagnoseLiveModel(process.env)];
  const tables = Object.entries({
    MACHINE: machine.flatMap(rowsOf),
    STACK: stacks.flatMap(stackRows),
    AGENT: agents.flatMap(rowsOf),
  })
    .filter(([, rows]) => rows.length > 0)
    .map(([title, rows]) => formatTable([[title, "STATE", "DETAIL"], ...rows]));
  const data = { formatVersion: 1, machine, stacks, agents };
  process.stdout.write(json ? `${JSON.stringify(data, null, 2)}\n` : tables.join("\n"));
  if (stack && stacks.some(({ ready }) => !ready)) process.exitCode = EXIT.unusable;
}
