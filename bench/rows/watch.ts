import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { shipped } from "../../packages/base/src/locations.ts";
import { tinyAgent } from "../../test/support/tiny-agent.ts";
import { Desk, median, type Row, rounded, spread } from "../measure.ts";

const ROUNDS = 7;
const MOST_MS = 300;
const DRILL = "command-run-again";
/** Its last deed is to note the time. */
const BUILD = `"${process.execPath}" -e 'process.on("exit", () => fs.writeFileSync("../built", String(Date.now())))'`;

/** From the first prompt to the end of the last turn. */
function agentMs(state: string, runId: string): number {
  const events = join(state, "runs", runId, "sessions", `001-${DRILL}-tiny`, "events.jsonl");
  const times = readFileSync(events, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "turn_start" || type === "turn_end")
    .map(({ ts }) => Date.parse(ts));
  return Math.max(...times) - Math.min(...times);
}

/** An agent file is the harder case, since each new build of one is calibrated. */
export async function watchedDrill(): Promise<Row[]> {
  const desk = new Desk();
  mkdirSync(join(desk.dir, "agent"));
  for (const [name, content] of Object.entries(tinyAgent("agent"))) desk.write(name, content);
  const flags = ["--watch", "--agent", "agent/agent.yaml", "--drill", DRILL, "--build", BUILD];
  const child = spawn(process.execPath, [shipped("bin", "dhelix-e2e.mjs"), "audit", ...flags], {
    cwd: desk.dir,
    env: { ...process.env, DHELIX_E2E_HOME: desk.state },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const samples: { wholeMs: number; runId: string }[] = [];
  let runId = "";
  try {
    for await (const [line] of on(createInterface(child.stderr), "line", { close: ["close"] })) {
      runId = /^Run (\S+):/.exec(line)?.[1] ?? runId;
      if (line.startsWith("[1/1]")) {
        if (!line.endsWith("passed")) throw new Error(`The watched drill did not pass: ${line}`);
        const builtAt = Number(readFileSync(join(desk.dir, "built"), "utf8"));
        samples.push({ wholeMs: Date.now() - builtAt, runId });
      }
      if (!line.startsWith("Watching")) continue;
      if (samples.length > ROUNDS) break;
      desk.write("agent/settings.json", { system: `Be brief, ${samples.length} times.` });
    }
  } finally {
    if (child.kill("SIGINT")) await once(child, "exit");
  }
  if (samples.length <= ROUNDS) throw new Error("The watch ended early.");
  // The first round calibrates before it runs.
  const later = samples.slice(1);
  const whole = later.map(({ wholeMs }) => wholeMs);
  const own = later.map((one) => agentMs(desk.state, one.runId));
  const addedMs = median(whole.map((ms, at) => ms - (own[at] ?? 0)));
  return [
    {
      work: "`--watch`, from the end of the build to the verdict of one drill",
      ours: spread(whole, "ms"),
      baseline: `the agent's turns: ${spread(own, "ms")}`,
      result: `${rounded(addedMs)} ms added`,
      goal: `at most ${MOST_MS} ms added`,
      met: addedMs <= MOST_MS,
    },
  ];
}
