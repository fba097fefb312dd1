import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { completion, Desk, sendJson, serve } from "./measure.ts";

export const PEERS = process.env.BENCH_PEERS ?? join(homedir(), ".cache", "dhelix-e2e-bench");

const PACKAGES = ["promptfoo@0.126.0", "@copilotkit/aimock@1.44.0"];
const PROMPTFOO = join(PEERS, "node_modules/promptfoo/dist/src/entrypoint.js");
const AIMOCK = join(PEERS, "node_modules/@copilotkit/aimock/dist/cli.js");
export const AIMOCK_LIBRARY = join(PEERS, "node_modules/@copilotkit/aimock/dist/index.js");
const AIMOCK_URL = "http://127.0.0.1:4010";

export function installPeers(): void {
  if (existsSync(PROMPTFOO) && existsSync(AIMOCK)) return;
  console.error(`Installing ${PACKAGES.join(" and ")} (about 700 MB) in ${PEERS}…`);
  mkdirSync(PEERS, { recursive: true });
  writeFileSync(join(PEERS, "package.json"), '{ "private": true }');
  execFileSync("npm", ["install", "--prefix", PEERS, "--ignore-scripts", ...PACKAGES], {
    stdio: ["ignore", 2, 2],
  });
}

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
export const promptfooRunsHere = major > 22 || (major === 22 && minor >= 22);

/** Fills promptfoo's cache with five-turn conversations. Returns a run of them that must not reach the model. */
export async function cachedPromptfoo(conversations: number): Promise<() => Promise<void>> {
  let requests = 0;
  const origin = await serve((_body, response) => {
    requests++;
    sendJson(response, completion({ role: "assistant", content: "Done." }));
  });
  const desk = new Desk();
  const earlier =
    '{"role":"user","content":{{ turn.input | dump }}},{"role":"assistant","content":{{ turn.output | dump }}},';
  desk.write(
    "prompt.json",
    `[{% for turn in _conversation %}${earlier}{% endfor %}{"role":"user","content":{{ ask | dump }}}]`,
  );
  desk.write("config.json", {
    prompts: ["file://prompt.json"],
    providers: [{ id: "openai:chat:m", config: { apiBaseUrl: `${origin}/v1`, apiKey: "dummy" } }],
    tests: Array.from({ length: conversations * 5 }, (_, at) => ({
      vars: { ask: `Do step ${at}.` },
      metadata: { conversationId: `c${Math.floor(at / 5)}` },
      assert: [{ type: "contains", value: "Done" }],
    })),
  });
  const env = {
    PROMPTFOO_DISABLE_TELEMETRY: "1",
    PROMPTFOO_DISABLE_UPDATE: "1",
    PROMPTFOO_CONFIG_DIR: desk.state,
  };
  const evaluate = (): Promise<string> =>
    desk.node([PROMPTFOO, "eval", "-c", "config.json", "--no-table", "--no-progress-bar"], env);
  await evaluate();
  return async () => {
    await evaluate();
    if (requests !== conversations * 5) {
      throw new Error(`promptfoo made ${requests} requests, so it missed its cache.`);
    }
  };
}

export async function withAimock<T>(
  userMessage: string,
  work: (baseUrl: string) => Promise<T>,
): Promise<T> {
  const desk = new Desk();
  const response = { toolCalls: [{ name: "file_read", arguments: '{"path":"src/file.js"}' }] };
  desk.write("fixtures.json", { fixtures: [{ match: { userMessage }, response }] });
  const child = spawn(process.execPath, [AIMOCK, "-f", "fixtures.json", "--log-level", "silent"], {
    cwd: desk.dir,
    stdio: "inherit",
  });
  try {
    while (child.exitCode === null && !(await fetch(`${AIMOCK_URL}/health`).catch(() => false))) {
      await delay(100);
    }
    return await work(`${AIMOCK_URL}/v1`);
  } finally {
    child.kill();
  }
}
