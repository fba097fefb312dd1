/** Words a step's verbs for the tools that a request offers. No agent is calibrated here, so only the schemas can tell. */

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type ToolRule, tableDialect, toolTableOf } from "@dhelix-e2e/agents";
import { guessesAt } from "@dhelix-e2e/audit";
import { orNothing, remembered } from "@dhelix-e2e/base";
import type { ActionEncoder, ToolSpec } from "@dhelix-e2e/fixtures";
import type { ModelSettings } from "./options.ts";

/** A search is left to the shell, since a search of the web has the same schema. */
const GUESSED_KINDS = ["run", "write", "edit", "read"] as const;

/** A tool that takes a path may as well delete as read, so its name must agree with its arguments. */
const plainRulesOf = remembered((tool: ToolSpec): ToolRule[] =>
  GUESSED_KINDS.flatMap((kind) => {
    const guess = guessesAt(kind, [tool]).find(
      ({ isUsual, isNamedSo, rule }) => isUsual && !rule.arguments && (isNamedSo || kind === "run"),
    );
    return guess ? [{ ...guess.rule, absolute: undefined }] : [];
  }),
);

export function encoderFor({ tools, workspace }: ModelSettings): ActionEncoder {
  const known = toolTableOf(tools);
  const read = (path: string): string | undefined =>
    orNothing(() => readFileSync(resolve(workspace, path), "utf8"));
  return (action, offered) => {
    const unknown = offered.filter(({ name }) => !Object.hasOwn(known, name));
    const guessed = Object.fromEntries(unknown.map((tool) => [tool.name, plainRulesOf(tool)]));
    return tableDialect({ ...known, ...guessed }).encoder(workspace, read)(action, offered);
  };
}
