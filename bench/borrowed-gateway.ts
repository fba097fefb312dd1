// Load is sent to the gateways of a real run: its agents only hand over their address and token, and then wait.
import { Agent, request, type ServerResponse } from "node:http";
import { type Desk, serve } from "./measure.ts";

export const PROMPT = "Read every file.";

export interface Endpoint {
  baseUrl: string;
  key: string;
}

const LEND = `const { OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: key, BORROWER } = process.env;
  http.request(BORROWER, { method: "POST" }, (response) => response.pipe(process.stdout)).end(JSON.stringify({ baseUrl, key }));`;

/** Runs `command` with `count` sessions, and gives `work` their gateways once all are up. The run must pass. */
export async function withGateways<T>(
  desk: Desk,
  command: string,
  count: number,
  work: (gateways: Endpoint[]) => Promise<T>,
): Promise<T> {
  const lenders: { endpoint: Endpoint; response: ServerResponse }[] = [];
  let outcome: Promise<T> | undefined;
  const BORROWER = await serve((body, response) => {
    if (lenders.push({ endpoint: JSON.parse(body), response }) < count) return;
    outcome = work(lenders.map(({ endpoint }) => endpoint)).finally(() => {
      for (const lender of lenders) lender.response.end("Done.");
    });
  });
  desk.write("agent.json", {
    id: "lender",
    command: ["node", "-e", LEND, "{prompt}"],
    env: { BORROWER },
    calibrate: false,
  });
  desk.write("suite.json", {
    id: "load",
    turns: [{ prompt: PROMPT, checks: [{ type: "response_contains", any: ["done"] }] }],
  });
  // The load comes from outside the sessions.
  await desk.cli(
    `${command} --network host --suite suite.json --agent agent.json --model m --max-exchanges 1000 --repeat ${count} --concurrency ${count}`,
  );
  if (!outcome) throw new Error("The run ended before its gateways were lent.");
  return outcome;
}

const agent = new Agent({ keepAlive: true, noDelay: true });

/** Milliseconds until the first and the last byte of the reply's body. */
export function post(
  { baseUrl, key }: Endpoint,
  body: Buffer,
): Promise<{ first: number; last: number }> {
  const startedAt = performance.now();
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  return new Promise((resolve, reject) => {
    request(`${baseUrl}/chat/completions`, { method: "POST", agent, headers }, (response) => {
      let first = 0;
      response.on("data", () => {
        first ||= performance.now() - startedAt;
      });
      response.on("end", () => {
        if (response.statusCode === 200) resolve({ first, last: performance.now() - startedAt });
        else reject(new Error(`HTTP ${response.statusCode} from ${baseUrl}`));
      });
    })
      .on("error", reject)
      .end(body);
  });
}
