import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { codeOf, InputError, messageOf } from "@dhelix-e2e/base";
import type { RunDirectory } from "@dhelix-e2e/daemon/read/directory";
import { asJson, renderSitePage } from "@dhelix-e2e/reports";
import { ViewSite } from "./site.ts";

/** Any port, so that the page can be reached through an SSH tunnel. Takes `localhost:9000`; leaves `localhost.example`. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

interface Reply {
  status: number;
  type: "text/html" | "text/plain" | "application/json";
  body: string;
}

type Route = (site: ViewSite, parameter: (name: string) => string) => Promise<unknown>;

const ROUTES = new Map<string, Route>([
  ["api/runs", (site, parameter) => site.list(Number(parameter("rows")) || 50, parameter("text"))],
  [
    "api/standing",
    (site, parameter) =>
      Promise.all(
        parameter("runs")
          .split(",")
          .filter(Boolean)
          .map((run) => site.standing(run)),
      ),
  ],
  ["api/run", (site, parameter) => site.run(parameter("run"))],
  ["api/session", (site, parameter) => site.session(parameter("run"), parameter("session"))],
  ["api/compare", (site, parameter) => site.comparison(parameter("base"), parameter("run"))],
  ["api/trends", (site) => site.trends()],
]);

const refusal = (status: number, body: string): Reply => ({ status, type: "text/plain", body });

/** Another site's page could otherwise read the runs, by asking for them or by pointing its own name at this machine. */
function isForeign({ headers: { host = "", origin } }: IncomingMessage): boolean {
  return !LOOPBACK_HOST.test(host) || (origin !== undefined && origin !== `http://${host}`);
}

function isBelow(root: string, { url = "" }: IncomingMessage): boolean {
  const start = Buffer.from(url).subarray(0, root.length);
  return start.length === root.length && timingSafeEqual(start, Buffer.from(root));
}

async function answer(
  request: IncomingMessage,
  root: string,
  site: ViewSite,
  page: string,
): Promise<Reply> {
  if (isForeign(request)) return refusal(403, "Only pages of 127.0.0.1 or localhost are answered.");
  if (!isBelow(root, request)) {
    return refusal(
      403,
      "Open the whole address that `dhelix-e2e view` printed. It is new at each start.",
    );
  }
  if (request.method !== "GET" && request.method !== "HEAD")
    return refusal(405, "This server only reads.");
  try {
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
    if (pathname === root) return { status: 200, type: "text/html", body: page };
    const route = ROUTES.get(pathname.slice(root.length));
    if (!route) return refusal(404, "There is no such page.");
    const data = await route(site, (name) => searchParams.get(name) ?? "");
    return { status: 200, type: "application/json", body: asJson(data) };
  } catch (error) {
    return refusal(error instanceof InputError ? 400 : 500, messageOf(error));
  }
}

/** Serves all runs on loopback, to whoever has the address. Port 0 is any free one. Throws InputError. */
export async function serveRuns(
  runs: RunDirectory,
  port: number,
): Promise<{ server: Server; address: string }> {
  // The secret is in the path, since a cookie would also be sent to every other port of this machine.
  const root = `/${randomBytes(16).toString("hex")}/`;
  const site = new ViewSite(runs);
  const page = renderSitePage();
  const server = createServer(async (request, response) => {
    const { status, type, body } = await answer(request, root, site, page);
    response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    const problem =
      codeOf(error) === "EADDRINUSE" ? "is in use" : `cannot be used: ${messageOf(error)}`;
    throw new InputError(
      `Port ${port} ${problem}.`,
      "Choose another with --port, or leave it out.",
    );
  }
  return { server, address: `http://127.0.0.1:${(server.address() as AddressInfo).port}${root}` };
}
