import { networkInterfaces } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { type Project, REPO } from "../../support/project.ts";

export interface InstalledAgent {
  id: string;
  version: string;
  executable: string;
  /** An earlier release, for replays across an upgrade. */
  earlierExecutable?: string;
  /** The folder of a Node that is new enough for it. */
  node: string;
  /** It is not built in, and has a file in examples/agents. */
  example?: boolean;
}

if (!process.env.INSTALLED_AGENTS || Object.keys(networkInterfaces()).join() !== "lo") {
  throw new Error(
    "Run these tests with `npm run test:agents`, which installs the agents and cuts off the network.",
  );
}

const INSTALLED: InstalledAgent[] = JSON.parse(process.env.INSTALLED_AGENTS);
export const AGENTS = INSTALLED.filter(({ example }) => !example);
export const EXAMPLE_AGENTS = INSTALLED.filter(({ example }) => example);

export const exampleOf = (name: string) => EXAMPLE_AGENTS.find(({ id }) => id === name);
export const exampleFile = (name: string) => join(REPO, "examples", "agents", `${name}.yaml`);

/** A PATH on which an agent file finds the pinned copy first. */
export const pathWith = ({ node, executable }: InstalledAgent) =>
  [node, dirname(executable), process.env.PATH].join(delimiter);

export const SLOW = { timeout: 600_000 };

/** Runs the pinned copy, never one that this machine has on PATH. `id` may be a harness of the agent. */
export function runAgent(project: Project, agent: InstalledAgent, args: string[], id = agent.id) {
  const env = { PATH: [agent.node, process.env.PATH].join(delimiter) };
  return project.run(["--agent", id, "--agent-path", agent.executable, ...args], { env });
}

/** Makes a failed expectation show each session's reason. */
export const outcomes = (report: {
  sessions: { suite: string; verdict: string; message: string }[];
}) =>
  report.sessions.map(({ suite, verdict, message }) =>
    verdict === "passed" ? suite : `${suite} ${verdict}: ${message}`,
  );
