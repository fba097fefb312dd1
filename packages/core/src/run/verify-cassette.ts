import { messageOf } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import { REDACTED, replaceShapes, secretVariables } from "@dhelix-e2e/fixtures";
import {
  type Cassette,
  MAX_CASSETTE_BYTES,
  parseCassette,
  wasAltered,
} from "@dhelix-e2e/fixtures/cassette";
import { shortDiff } from "@dhelix-e2e/fixtures/replay";
import { faultPositions } from "../domain/faults.ts";
import type { Suite } from "../domain/suite.ts";

interface Verification {
  problems: string[];
  /** The id of its suite, when that was not at hand to compare with. */
  unknownSuite?: string;
}

/** Names each secret by kind and line, never by value. */
function secretsIn(text: string, env: NodeJS.ProcessEnv): string[] {
  const lineOf = (at: number): number => text.slice(0, at).split("\n").length;
  const found = new Map(
    secretVariables(env).map(([name, value]) => [
      `the value of ${name}`,
      JSON.stringify(value).slice(1, -1),
    ]),
  );
  replaceShapes(text, (secret, { kind }) => {
    const what = `what looks like ${kind}`;
    if (!found.has(what)) found.set(what, secret);
    return REDACTED;
  });
  return [...found]
    .filter(([, secret]) => text.includes(secret))
    .map(([what, secret]) => `Line ${lineOf(text.indexOf(secret))} holds ${what}.`);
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
    const due = faultPositions(faults, "turn").filter(([position]) => position < own.length).length;
    const struck = own.filter(({ fault }) => fault).length;
    // How many requests these faults strike is up to the agent.
    const isOpen = faults.some(({ on = "turn", times }) => on !== "turn" || times === "forever");
    if (isOpen ? struck < due : struck !== due) {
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
