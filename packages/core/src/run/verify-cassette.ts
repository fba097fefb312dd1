import { messageOf } from "@dhelix-e2e/base/errors";
import { readTextFile } from "@dhelix-e2e/base/input/text-file";
import type { Cassette } from "@dhelix-e2e/fixtures/cassette/cassette";
import { MAX_CASSETTE_BYTES } from "@dhelix-e2e/fixtures/cassette/cassette";
import { parseCassette, wasAltered } from "@dhelix-e2e/fixtures/cassette/codec";
import { shortDiff } from "@dhelix-e2e/fixtures/replay/findings";
import { faultPositions } from "../domain/replay-fields.ts";
import type { Suite } from "../domain/suite.ts";

const SECRET_VARIABLE = /(?:KEY|TOKEN|SECRET|PASSWORD)$/i;
const MIN_SECRET_LENGTH = 12;
const SECRET_SHAPES: Record<string, RegExp> = {
  "an API key":
    /(?:\b|(?<=\\n))(?:sk-(?=[\w-]*\d)[\w-]{20,}|[sr]k_live_\w{20,}|AIza[\w-]{35}|(?:hf|gsk|npm)_[A-Za-z0-9]{30,})/,
  "an AWS access key": /\b(?:AKIA|ASIA)(?![0-9A-Z]*EXAMPLE)[0-9A-Z]{16}\b/,
  "a GitHub token": /\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,})/,
  "a Slack token": /\bxox[abeprs]-[\w-]{20,}/,
  "a private key": /-----BEGIN [A-Z ]*PRIVATE KEY-----/,
  "a bearer token": /\bBearer (?=[\w.~+/-]*\d)[\w.~+/-]{32,}/,
};

export interface Verification {
  problems: string[];
  /** The id of its suite, when that was not at hand to compare with. */
  unknownSuite?: string;
}

/** Names each secret by kind and line, never by value. */
function secretsIn(text: string, env: NodeJS.ProcessEnv): string[] {
  const lineOf = (at: number): number => text.slice(0, at).split("\n").length;
  const byValue = Object.entries(env)
    .filter(([name, value = ""]) => SECRET_VARIABLE.test(name) && value.length >= MIN_SECRET_LENGTH)
    .map(
      ([name, value]) =>
        [`the value of ${name}`, text.indexOf(JSON.stringify(value).slice(1, -1))] as const,
    );
  const byShape = Object.entries(SECRET_SHAPES).map(
    ([kind, shape]) => [`what looks like ${kind}`, text.search(shape)] as const,
  );
  return [...byValue, ...byShape]
    .filter(([, at]) => at >= 0)
    .map(([what, at]) => `Line ${lineOf(at)} holds ${what}.`);
}

function gapsIn({ exchanges }: Cassette): string[] {
  const gap = exchanges.find(({ turn, index }, at) => {
    const previous = exchanges[at - 1];
    return index !== (previous?.turn === turn ? previous.index + 1 : 0);
  });
  if (gap) {
    return [`An exchange is missing or doubled in turn ${gap.turn}, before exchange ${gap.index}.`];
  }
  return exchanges.length === 0 ? ["It holds no exchange."] : [];
}

function misfits({ suite: recorded, exchanges }: Cassette, suite: Suite): string[] {
  const { prompts, turns = prompts.length } = recorded;
  const problems =
    turns === suite.turns.length
      ? []
      : [`It was recorded for ${turns} turns, and ${suite.id} now has ${suite.turns.length}.`];
  for (const [index, { prompt, faults = [] }] of suite.turns.slice(0, prompts.length).entries()) {
    const was = prompts[index] ?? "";
    if (was !== prompt) {
      problems.push(`The prompt of turn ${index} has changed.\n${shortDiff(was, prompt)}`);
    }
    const own = exchanges.filter(({ turn }) => turn === index);
    const due = faultPositions(faults).filter(([position]) => position < own.length).length;
    if (own.filter(({ fault }) => fault).length !== due) {
      problems.push(`The faults of turn ${index} have changed.`);
    }
  }
  return problems;
}

/** Looks for damage, secrets and a suite that has moved on, without running anything. */
export function verifyCassette(
  path: string,
  suites: readonly Suite[],
  env: NodeJS.ProcessEnv,
): Verification {
  const problems: string[] = [];
  try {
    const text = readTextFile(path, MAX_CASSETTE_BYTES);
    problems.push(...secretsIn(text, env));
    const cassette = parseCassette(text, "It");
    if (wasAltered(text)) {
      problems.push(
        'It was changed after recording. If that was meant, delete its "checksum" field.',
      );
    }
    const suite = suites.find(({ id }) => id === cassette.suite.id);
    problems.push(...gapsIn(cassette), ...(suite ? misfits(cassette, suite) : []));
    return { problems, unknownSuite: suite ? undefined : cassette.suite.id || undefined };
  } catch (error) {
    return { problems: [...problems, messageOf(error)] };
  }
}
