import { INSTRUCTION_FILES } from "@dhelix-e2e/agents";
import { InputError } from "@dhelix-e2e/base";
import { type CheckResult, EXIT, type Plugins, type Suite } from "@dhelix-e2e/core";
import { findSuites } from "@dhelix-e2e/core/suite";
import { type ValidateOptions, type Validation, validateProject } from "@dhelix-e2e/projects";
import { pluginsHere } from "../flags/project.ts";
import { print, printJson, say } from "../output/print.ts";
import { interruptibly } from "../process/interrupt.ts";

type GivenAsItIs = "allowUnverified" | "mutation" | "browser" | "sandbox" | "network";

interface Options extends Pick<ValidateOptions, GivenAsItIs> {
  stack?: string;
  suite?: string;
  allowPort?: number[];
  commandTimeout?: number;
  json?: boolean;
  plugin?: string[];
}

function chosenSuite({ stack, suite }: Options, plugins: Plugins): Suite {
  const found =
    suite === undefined ? findSuites(stack ?? "all", plugins, "stack") : findSuites(suite, plugins);
  if (found[0] && found.length === 1 && (stack ?? suite ?? "all") !== "all") return found[0];
  const ids = findSuites("all", plugins, "stack").map(({ id }) => id);
  throw new InputError(
    "A project is graded as one stack.",
    `Pass --stack with one of: ${ids.join(", ")}.`,
  );
}

function describe({ verdict, type, name, message, data }: CheckResult): string {
  const output = verdict === "failed" && typeof data?.output === "string" ? data.output : "";
  const head = `${verdict.padEnd(10)}  ${name ?? type}: ${message}`;
  return [head, ...output.split("\n").filter(Boolean)].join(`\n${" ".repeat(12)}| `);
}

function conclusion({ suite, verdict, checks, notGraded }: Validation): string {
  const count = checks.filter((check) => check.verdict === verdict).length;
  const rest =
    notGraded.length > 0 ? ` Not graded without a conversation: ${notGraded.join(", ")}.` : "";
  return `${suite}: ${count} of ${checks.length} checks ${verdict}.${rest}`;
}

function exitCodeOf({ verdict, checks }: Validation, allowUnverified = false): number {
  if (verdict !== "unverified") return EXIT[verdict];
  const hasPass = checks.some((check) => check.verdict === "passed");
  return allowUnverified && hasPass ? EXIT.passed : EXIT.unusable;
}

export async function validate(dir: string, options: Options): Promise<void> {
  const plugins = pluginsHere(options.plugin);
  const suite = chosenSuite(options, plugins);
  await interruptibly(async (signal) => {
    const validation = await validateProject(dir, suite, {
      ...options,
      plugins,
      allowPorts: options.allowPort,
      instructionFiles: INSTRUCTION_FILES,
      isUntrusted: true,
      commandTimeoutMs: options.commandTimeout,
      env: process.env,
      signal,
      notify: say,
      onResult: (result) => (options.json ? say : print)(describe(result)),
    });
    if (options.json) printJson(validation);
    else print(conclusion(validation));
    process.exitCode = exitCodeOf(validation, options.allowUnverified);
  });
}
