/** A task in Harbor's format, as plain data that needs none of its files. */
import type { FrozenFiles } from "@dhelix-e2e/sandbox/workspace";

/** Values may still be `${NAME}` or `${NAME:-default}`, since what fills them in is never stored. */
export type Variables = Record<string, string>;

/** By name. A verifier that writes one number has named it `reward`. */
export type Rewards = Record<string, number>;

export interface HealthCheck {
  command: string;
  timeoutMs: number;
  intervalMs: number;
  retries: number;
  /** Failures in this first period do not count, and are tried again after `startIntervalMs`. */
  startPeriodMs: number;
  startIntervalMs: number;
}

export interface HarborStep {
  name: string;
  timeoutMs: number;
  /** Copied to the working folder before the step. Its `setup.sh` is then run. */
  files?: FrozenFiles;
  healthCheck?: HealthCheck;
  /** They lie over the task's. */
  tests?: FrozenFiles;
  /** It takes the place of the task's. */
  solution?: FrozenFiles;
  verifier: { user?: string; env: Variables; timeoutMs: number };
  /** A lower reward ends the task. */
  minRewards?: Rewards;
}

export interface HarborTask {
  /** Of everything else here. */
  digest: string;
  image: { reference: string } | { context: FrozenFiles };
  buildTimeoutMs: number;
  /** The agent's user and the working folder, if not the image's. */
  user?: string;
  workdir?: string;
  /** Copied to the working folder when the container starts. */
  files?: FrozenFiles;
  env: Variables;
  hasNetwork: boolean;
  memoryMb?: number;
  storageMb?: number;
  healthCheck?: HealthCheck;
  tests?: FrozenFiles;
  solution?: FrozenFiles;
  solutionEnv: Variables;
  /** One for each turn. */
  steps: HarborStep[];
  strategy: "mean" | "final";
}

/** Why a task says nothing about any agent. */
export const LEFT_OUT_REASONS = ["unsupported", "unbuilt", "broken", "lenient"] as const;
export type LeftOut = (typeof LEFT_OUT_REASONS)[number];

/** What a session of a task came to. One that had no fair try has no reward. */
export interface Score {
  reward?: number;
  leftOut?: LeftOut;
}

/** Whether the steps of a task were one conversation, or each a new chat. */
export const STEP_CHATS = ["separate", "shared"] as const;
export type StepChats = (typeof STEP_CHATS)[number];

/** The type of the result that holds a step's reward. */
export const REWARD = "reward";
