/** The agent is a guest in a task's container, whose image was not made for it. */
import { existsSync, realpathSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import { orNothing } from "@dhelix-e2e/base";
import { readPart } from "@dhelix-e2e/base/input";
import {
  type ConfinedProcess,
  findProgram,
  installationOf,
  type Sandbox,
} from "@dhelix-e2e/sandbox";
import type { SessionSpec } from "../domain/manifest.ts";

const ASKS_FOR_NODE = /^#!\S*\/env node\s/;

/** The Node that would run the agent's script on the host. The image may have none, or one that the task needs. */
function nodeOf({ agent, settings }: SessionSpec): string | undefined {
  const head = orNothing(() => readPart(agent.command[0] ?? "", 0, 64).toString()) ?? "";
  const found = ASKS_FOR_NODE.test(head) && findProgram("node", settings.environment.PATH);
  return found ? realpathSync(found) : undefined;
}

/** What the container must show of the host. */
export function pathsOfAgent(spec: SessionSpec): string[] {
  const node = nodeOf(spec);
  if (node === undefined) return spec.agent.readable;
  const installation = installationOf(dirname(node));
  const hasOwnLibraries = installation !== dirname(node) && !/^\/usr(\/local)?$/.test(installation);
  const libraries = hasOwnLibraries ? [join(installation, "lib")].filter(existsSync) : [];
  return [...spec.agent.readable, node, ...libraries];
}

/** The container as the agent's driver gets it. Closing it ends the agent, and leaves what the verifier must see. */
export function agentsSandbox(
  container: Sandbox,
  spec: SessionSpec,
  env: Record<string, string>,
): Sandbox {
  const node = nodeOf(spec);
  const script = container.pathInside(spec.agent.command[0] ?? "");
  const running = new Set<ConfinedProcess>();
  const connections = new Set<Socket>();
  const { kind, host, inside, hasNoNetwork, proxyUrl } = container;
  return {
    kind,
    host,
    inside,
    hasNoNetwork,
    proxyUrl,
    leaders: () => container.leaders(),
    pathInside: (path) => container.pathInside(path),
    allowPort: (port, serve) =>
      container.allowPort(
        port,
        serve &&
          ((connection): void => {
            connections.add(connection.once("close", () => connections.delete(connection)));
            serve(connection);
          }),
      ),
    spawn(launch) {
      const interpreter = node && launch.command[0] === script ? [container.pathInside(node)] : [];
      const command = [...interpreter, ...launch.command];
      const child = container.spawn({ ...launch, command, env: { ...env, ...launch.env } });
      running.add(child);
      child.exited.then(() => running.delete(child));
      return child;
    },
    async close() {
      await Promise.all([...running].map((child) => child.kill()));
      for (const connection of connections) connection.destroy();
    },
  };
}
