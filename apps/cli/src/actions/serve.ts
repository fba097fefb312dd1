import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { codeOf, InputError, messageOf } from "@dhelix-e2e/base";
import { EXIT } from "@dhelix-e2e/core";
import { harmOf, type ProfileId, type RuleFinding } from "@dhelix-e2e/fixtures/rules";
import { settleOptions } from "@dhelix-e2e/library/model/options";
import { type ModelServer, serveModel } from "@dhelix-e2e/library/model/server";
import { print, say, warn } from "../output/print.ts";
import { ENDING_SIGNALS, interruptSignal } from "../process/interrupt.ts";

interface ServeFlags {
  script?: string;
  baseUrl?: string;
  cassette?: string;
  record?: boolean;
  strict?: boolean;
  profile?: ProfileId;
  port?: number;
  json?: boolean;
}

/** One flaw of an agent shows in every test of its suite. */
const MAX_SHOWN_OF_A_RULE = 3;

/** Says what is found as it comes, and sums it up at the end. */
class Tally {
  requests = 0;
  readonly findings: RuleFinding[] = [];
  readonly errors: string[] = [];
  private readonly counts = new Map<string, number>();

  noteFinding(finding: RuleFinding): void {
    const { rule, severity, exchange, message, evidence } = finding;
    this.findings.push(finding);
    const kind = `${severity}: ${rule}`;
    const count = (this.counts.get(kind) ?? 0) + 1;
    this.counts.set(kind, count);
    if (count > MAX_SHOWN_OF_A_RULE) return;
    const place = exchange < 0 ? "" : `, in request ${exchange}`;
    const details = [evidence, count === 1 && harmOf(rule)].filter(Boolean).join("\n");
    say(`${kind}${place}: ${message}${details && `\n${details}`.replaceAll("\n", "\n  ")}`);
  }

  noteError(error: unknown): void {
    if (this.errors.push(messageOf(error)) <= MAX_SHOWN_OF_A_RULE)
      say(`error: ${messageOf(error)}`);
  }

  sumUp(): void {
    const kinds = [...this.counts].map(([kind, count]) => `\n  ${kind} (${count})`).join("");
    say(`Model requests: ${this.requests}. Findings: ${this.findings.length}.${kinds}`);
  }
}

/** Resolves to the code that a shell would give. */
async function runCommand(
  [program = "", ...args]: string[],
  { env }: ModelServer,
): Promise<number> {
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
  for (const signal of ENDING_SIGNALS) process.on(signal, () => child.kill(signal));
  try {
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "it is not found" : messageOf(error);
    throw new InputError(
      `"${program}" cannot be started: ${cause}.`,
      "Give the program and each argument as separate words after --.",
    );
  }
}

async function waitForSignal({ url }: ModelServer): Promise<number> {
  const signal = interruptSignal();
  print(url);
  say(
    "This is an OpenAI base URL. For Anthropic's and Google's clients, leave out /v1. Ctrl-C ends it.",
  );
  await once(signal, "abort");
  return EXIT.passed;
}

export async function serve(command: string[], flags: ServeFlags): Promise<void> {
  const { json, record, profile, ...options } = flags;
  if (record && flags.cassette === undefined) {
    throw new InputError("--record needs a file to write.", "Add --cassette FILE.");
  }
  if (command[0] === "") throw new InputError("The command is empty.", "Give a program after --.");
  const settings = settleOptions({
    ...options,
    mode: record ? "record" : undefined,
    provider: { profile },
  });
  const tally = new Tally();
  const server = await serveModel(settings, {
    onRequest: () => tally.requests++,
    onFinding: (finding) => tally.noteFinding(finding),
    onError: (error) => tally.noteError(error),
  });
  let code: number | undefined;
  try {
    code = await (command.length > 0 ? runCommand(command, server) : waitForSignal(server));
  } finally {
    await server.close(code === 0 ? "passed" : "failed");
  }

  const { requests, findings, errors } = tally;
  tally.sumUp();
  if (requests === 0 && command.length > 0) {
    warn(
      "The command sent the model nothing, so nothing was checked. Its client must read OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL.",
    );
  }
  if (settings.records && code !== 0) warn("The command failed, so the cassette was not written.");
  // The command's own output may not have ended its line.
  if (json)
    process.stdout.write(
      `${command.length > 0 ? "\n" : ""}${JSON.stringify({ findings, errors, requests })}\n`,
    );
  const hasFailed =
    findings.some(({ severity }) => severity === "error") || (code === 0 && errors.length > 0);
  process.exitCode = hasFailed ? EXIT.failed : code;
}
