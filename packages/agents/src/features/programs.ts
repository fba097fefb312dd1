/** The executables that a feature's `{program}` names. They lie in the agent's HOME, which every sandbox shows. */
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { shellLine, shipped } from "@dhelix-e2e/base";
import { type AskedFeatures, type FeatureName, MCP_CALLS_FILE } from "@dhelix-e2e/core";
import type { Sandbox } from "@dhelix-e2e/sandbox";
import { layDownSettings } from "../launch/environment.ts";
import { serverScriptOf } from "../mcp-server/script.ts";

const FOLDER = posix.dirname(MCP_CALLS_FILE);
const HOOK_REASON = "A hook blocked this call.";

/** Returns the program's path in the sandbox, if the feature has one. */
export function layDownProgram(
  name: FeatureName,
  { blockingHook, mcp }: AskedFeatures,
  sandbox: Sandbox,
): string | undefined {
  const inside = (file: string): string => posix.join(sandbox.inside.home, FOLDER, file);
  const program = (lines: string[], beside: Record<string, unknown> = {}): string => {
    const folder = posix.join(sandbox.host.home, FOLDER);
    layDownSettings(beside, folder);
    layDownSettings({ [name]: ["#!/bin/sh", ...lines, ""].join("\n") }, folder, true);
    return inside(name);
  };
  if (name === "blockingHook") {
    const say = shellLine(["printf", "%s\\n", blockingHook?.reason ?? HOOK_REASON]);
    return program([`${say} >&2`, "exit 2"]);
  }
  if (name !== "mcp" || !mcp) return undefined;
  const start = shellLine(["node", inside("mcp.mjs"), inside("mcp.json")]);
  return program([`exec ${start}`], {
    "mcp.mjs": readFileSync(shipped("dist", "agents", "mcp-server.mjs"), "utf8"),
    "mcp.json": serverScriptOf(mcp, posix.join(sandbox.inside.home, MCP_CALLS_FILE)),
  });
}
