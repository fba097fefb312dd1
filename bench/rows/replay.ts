import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { reference } from "../../packages/agents/src/adapters/loops.ts";
import { shipped } from "../../packages/base/src/locations.ts";
import { parseCassette } from "../../packages/fixtures/src/cassette/codec.ts";
import {
  Desk,
  inTurn,
  REPLAY,
  type Row,
  ratio,
  sendJson,
  serve,
  spread,
  timed,
} from "../measure.ts";
import { cachedPromptfoo, promptfooRunsHere } from "../peers.ts";

const SESSIONS = 100;
const CONCURRENCY = 2;

const seconds = async (work: () => Promise<unknown>): Promise<number> => (await timed(work)) / 1000;

function comparedWithPromptfoo(
  work: string,
  ours: number[],
  theirs: number[],
  least?: number,
): Row {
  const row = { work, ours: spread(ours, "s") };
  if (!promptfooRunsHere) {
    return { ...row, baseline: "promptfoo needs Node 22.22", result: "not measured" };
  }
  const speed = ratio(theirs, ours);
  const goal = least === undefined ? {} : { goal: `at least ${least}x`, met: speed >= least };
  return {
    ...row,
    baseline: `promptfoo, from its cache: ${spread(theirs, "s")}`,
    result: `${speed}x as fast`,
    ...goal,
  };
}

const promptfoo = async (conversations: number): Promise<() => Promise<void>> =>
  promptfooRunsHere ? cachedPromptfoo(conversations) : async () => undefined;

export async function oneReplay(): Promise<Row[]> {
  const desk = new Desk();
  const peer = await promptfoo(1);
  const { ours, theirs } = await inTurn(7, {
    ours: () => seconds(() => desk.cli(`run ${REPLAY} --sandbox required`)),
    theirs: () => seconds(peer),
  });
  return [comparedWithPromptfoo("One five-turn replay, whole process", ours, theirs, 4)];
}

/** The reference agent against a server that hands out the recorded replies in order, and checks nothing. */
async function bareSessions(desk: Desk): Promise<() => Promise<void>> {
  const path = shipped("recordings", "context-retention", "reference", "scripted.json");
  const { exchanges, suite } = parseCassette(readFileSync(path, "utf8"), path);
  const served = new Map<string | undefined, number>();
  const origin = await serve((body, response, { headers: { authorization } }) => {
    JSON.parse(body);
    const position = served.get(authorization) ?? 0;
    served.set(authorization, position + 1);
    sendJson(response, exchanges[position]?.response.json);
  });
  const install = await reference.locate({ env: {}, cwd: desk.dir });
  const [program = "", ...args] = [
    ...(install?.command ?? []),
    JSON.stringify(install?.settings?.loop),
  ];

  async function session(): Promise<void> {
    const cwd = mkdtempSync(join(desk.dir, "bare-"));
    const env = {
      PATH: process.env.PATH,
      OPENAI_BASE_URL: `${origin}/v1`,
      OPENAI_API_KEY: cwd,
      OPENAI_MODEL: "scripted",
    };
    const child = spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
    child.stdin.end(suite.prompts.map((prompt) => `${JSON.stringify({ prompt })}\n`).join(""));
    const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
    if (served.get(`Bearer ${cwd}`) !== exchanges.length) {
      throw new Error(`A bare session went wrong:\n${output}`);
    }
  }
  const lane = async (): Promise<void> => {
    for (let done = 0; done < SESSIONS / CONCURRENCY; done++) await session();
  };
  return async () => void (await Promise.all(Array.from({ length: CONCURRENCY }, lane)));
}

export async function manyReplays(): Promise<Row[]> {
  const desk = new Desk();
  const bareRun = await bareSessions(desk);
  const peer = await promptfoo(SESSIONS);
  const { ours, bare, theirs } = await inTurn(3, {
    ours: () =>
      seconds(() =>
        desk.cli(
          `run ${REPLAY} --sandbox required --repeat ${SESSIONS} --concurrency ${CONCURRENCY}`,
        ),
      ),
    bare: () => seconds(bareRun),
    theirs: () => seconds(peer),
  });
  return [
    {
      work: `${SESSIONS} replays, sandbox and evidence on`,
      ours: spread(ours, "s"),
      baseline: `the same agents and a bare server: ${spread(bare, "s")}`,
      result: `${ratio(ours, bare)}x the time`,
      goal: "at most 1.1x",
      met: ratio(ours, bare) <= 1.1,
    },
    comparedWithPromptfoo(`The same ${SESSIONS}`, ours, theirs),
  ];
}
