/** `task.toml`, with Harbor's defaults. As in Harbor, a field that is not known here is passed over. */
import { InputError, messageOf, remembered } from "@dhelix-e2e/base";
import { MAX_TIMER_MS, readTextFile, validateData } from "@dhelix-e2e/base/input";
import { parse } from "smol-toml";
import * as z from "zod";

const MEGABYTES: Record<string, number> = { G: 1024, M: 1, K: 1 / 1024 };
const OLD_SIZE = /^\s*(\d+(?:\.\d+)?)\s*([GMK])\s*$/i;

function megabytesOf(size: string): number {
  const [, amount, unit = ""] = OLD_SIZE.exec(size) ?? [];
  return Math.floor(Number(amount) * (MEGABYTES[unit.toUpperCase()] ?? 0));
}

function makeSchema() {
  const seconds = z
    .number()
    .nonnegative()
    .max(MAX_TIMER_MS / 1000);
  const user = z.union([z.string().min(1), z.int().nonnegative()]).transform(String);
  const name = z.string().regex(/^[^=\0]+$/, "is not the name of a variable");
  const variables = z.record(name, z.string()).default({});
  const networkMode = z.enum(["public", "no-network", "allowlist"]).optional();
  const oldSize = z.string().regex(OLD_SIZE, "must be a size such as 2G").transform(megabytesOf);
  const healthCheck = z.object({
    command: z.string(),
    interval_sec: seconds.default(5),
    timeout_sec: seconds.default(30),
    start_period_sec: seconds.default(0),
    start_interval_sec: seconds.default(5),
    retries: z.int().default(3),
  });
  const agent = z.object({
    timeout_sec: seconds.optional(),
    user: user.optional(),
    network_mode: networkMode,
  });
  const verifier = z.object({
    timeout_sec: seconds.default(600),
    env: variables,
    user: user.optional(),
    network_mode: networkMode,
    environment_mode: z.enum(["shared", "separate"]).optional(),
    environment: z.object({}).optional(),
    collect: z.array(z.unknown()).default([]),
  });
  const step = z.object({
    name: z.string().regex(/^(?!\.\.?$)[^/\\\0]+$/, "must be the name of a folder in steps/"),
    agent: agent.prefault({}),
    verifier: verifier.prefault({}),
    min_reward: z.union([z.number(), z.record(z.string(), z.number())]).optional(),
    healthcheck: healthCheck.optional(),
  });
  const environment = z.object({
    build_timeout_sec: seconds.default(600),
    docker_image: z
      .string()
      .regex(/^(\w[\w./:@-]*)?$/, "is not the name of an image")
      .optional(),
    os: z.string().toLowerCase().default("linux"),
    memory_mb: z.int().positive().optional(),
    storage_mb: z.int().positive().optional(),
    memory: oldSize.optional(),
    storage: oldSize.optional(),
    gpus: z.int().default(0),
    tpu: z.object({}).optional(),
    mcp_servers: z.array(z.unknown()).default([]),
    skills_dir: z.string().optional(),
    env: variables,
    healthcheck: healthCheck.optional(),
    workdir: z.string().startsWith("/", "must be an absolute path").optional(),
    network_mode: networkMode,
    allow_internet: z.boolean().default(true),
  });
  const namesDiffer = (steps: { name: string }[]): boolean =>
    new Set(steps.map((one) => one.name.normalize().toLowerCase())).size === steps.length;
  return z.object({
    task: z.object({ description: z.string().default("") }).prefault({}),
    agent: agent.prefault({}),
    verifier: verifier.prefault({}),
    environment: environment.prefault({}),
    solution: z.object({ env: variables }).prefault({}),
    multi_step_reward_strategy: z.enum(["mean", "final"]).default("mean"),
    steps: z.array(step).refine(namesDiffer, "names a step twice").default([]),
  });
}

/** Made on demand, since most runs have no such task. */
const schemaFrom = remembered((make: typeof makeSchema) => make());

export type TaskFile = z.infer<ReturnType<typeof makeSchema>>;
export type StepFields = TaskFile["steps"][number];

function parseToml(path: string): unknown {
  const text = readTextFile(path);
  try {
    return parse(text);
  } catch (error) {
    const { line = 1 } = error as { line?: number };
    const [problem] = messageOf(error).split("\n");
    throw new InputError(`${path}:${line}: ${problem}.`, "Correct that line.");
  }
}

/** Throws InputError. */
export function readTaskFile(path: string): TaskFile {
  return validateData({ data: parseToml(path), locate: () => path }, schemaFrom(makeSchema));
}
