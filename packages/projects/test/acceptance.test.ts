import fc from "fast-check";
import { expect, test } from "vitest";
import { extract, holds } from "../src/acceptance/expect.ts";
import { grade, outcome } from "./support.ts";

const SERVER = `
import { createServer } from "node:http";
const notes = [];
createServer(async (request, response) => {
  let body = "";
  for await (const chunk of request) body += chunk;
  const json = (status, value) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
  const route = request.method + " " + request.url;
  if (route === "POST /notes") return json(201, notes[notes.push({ id: notes.length + 1, ...JSON.parse(body) }) - 1]);
  if (route === "GET /notes") return json(200, notes);
  if (route === "GET /notes/1") return json(200, notes[0]);
  if (route === "POST /login") {
    const cookie = "user=" + new URLSearchParams(body).get("user") + "; Path=/";
    return response.writeHead(302, { location: "http://elsewhere.invalid/page", "set-cookie": cookie }).end();
  }
  if (route === "GET /page") return response.end("<h1>" + request.headers.cookie + "</h1>");
  if (route === "GET /crash") process.exit(1);
  json(404, {});
}).listen(process.argv[2]);`;

const STEPS = [
  { request: "GET /notes", expect: { json: [] } },
  {
    name: "creates",
    request: "POST /notes",
    json: { text: "é {random}" },
    expect: { status: 201 },
    save: { id: "$.id" },
  },
  {
    request: "GET /notes/{id}",
    expect: { json: { id: "{id}", text: "é {random}" }, headers: { "Content-Type": "json" } },
  },
  { request: "GET /notes", expect: { length: 1, lacks: ["secret"] } },
  { request: "GET /notes/7", expect: { status: [404, 410] } },
  {
    request: "POST /login",
    form: { user: "{random}" },
    follow: true,
    expect: { matches: ["^<h1>user={random}<"] },
  },
  { run: "echo {id}; echo no >&2; exit 4", expect: { exitCode: 4, equals: "1", stderr: ["no"] } },
];

async function visit(server, more = {}, options = {}) {
  const check = {
    type: "acceptance",
    build: "cp source app.mjs",
    start: "node app.mjs {port}",
    steps: STEPS,
    ...more,
  };
  return (await grade({ source: server }, [check], options))[0];
}

test.each([{ sandbox: "off" }, { network: "isolated" }])(
  "a working server passes with %o",
  async (options) => {
    expect(await visit(SERVER, {}, options)).toMatchObject({
      verdict: "passed",
      message: "7 of 7 acceptance steps held",
    });
  },
);

test("a server that plays back a fixed answer fails at that step", async () => {
  const result = await visit(
    SERVER.replace("json(200, notes[0])", 'json(200, { id: 1, text: "é {random}" })'),
  );
  expect(result).toMatchObject(
    outcome("failed", /^step 3 of 7 \(GET \/notes\/\{id\}\): expected JSON with/),
  );
  expect(result.data.steps.map(({ verdict }) => verdict).slice(1, 4)).toEqual([
    "passed",
    "failed",
    "not run",
  ]);
});

test.each([
  ["does not build", { build: "false" }, "nothing could be tried"],
  ["ends at once", { start: "echo broken >&2; exit 7" }, "ended with 7 before it answered"],
  ["never listens", { start: "sleep 60", startTimeout: "300ms" }, "did not answer within 0.3s"],
  ["crashes on a request", { steps: [{ request: "GET /crash" }] }, "step 1 of 1"],
  [
    "answers 404 where nothing else is said",
    { steps: [{ request: "GET /none" }] },
    "expected status 2xx, got 404",
  ],
])("a server that %s fails", async (_, more, message) => {
  expect(await visit(SERVER, more)).toMatchObject(outcome("failed", message));
});

test.runIf(process.platform === "linux")(
  "the project's code finds no expectation in its sandbox",
  async () => {
    const run = "cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ; ls -a .. /tmp";
    const steps = [
      {
        run: `{ ${run}; } 2>&1 | cat`,
        expect: { contains: ["PATH="], lacks: ["unseen-word", "suite.yaml"] },
      },
    ];
    const [result] = await grade({}, [{ type: "acceptance", steps }], { sandbox: "required" });
    expect(result.verdict).toBe("passed");
  },
);

test("JSON matches itself, and with more in it, but items are not used twice", () => {
  const property = fc.property(fc.jsonValue({ maxDepth: 3 }), (value) => {
    expect(holds({ value }, { value: structuredClone(value), more: 1 })).toBe(true);
    expect(holds([value, value], [value])).toBe(false);
  });
  fc.assert(property, { seed: 7 });
  expect([holds([], [1]), holds(1, "1"), holds({ a: null }, {})]).toEqual([false, false, false]);
});

test("values are saved by path or by pattern", () => {
  expect(extract("$.items[1].id", '{"items":[{"id":1},{"id":0}]}')).toBe(0);
  expect(extract("$.constructor", "{}")).toBeUndefined();
  expect(extract('data-id="(\\d+)"', '<li data-id="12">')).toBe("12");
});
