// Acceptance steps in real Chromium.
import { expect, test } from "vitest";
import { requireBrowser } from "../../src/toolchains/browser.ts";
import { grade, outcome } from "./support.ts";

const SERVER = `
import { createServer } from "node:http";
const notes = [];
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const page = () => '<h1>Notes</h1><ul>' + notes.map((note) => '<li><span>' + escaped(note) + '</span><button class="share">⤴</button></li>').join("") +
  '</ul><form method="post" action="/"><input placeholder="What is on your mind?" name="t"><button>Go</button></form><script src="/a.js"></script>';
const script = 'for (const row of document.querySelectorAll("li")) row.lastChild.onclick = () => window.Bridge?.postMessage(JSON.stringify({ text: row.firstChild.textContent }));';
createServer(async (request, response) => {
  let body = "";
  for await (const chunk of request) body += chunk;
  const route = request.method + " " + request.url;
  if (route === "GET /a.js") return response.end(script);
  if (route === "GET /") return response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page());
  if (route !== "POST /") return response.writeHead(405).end();
  notes.push(new URLSearchParams(body).get("t"));
  response.writeHead(303, { location: "/" }).end();
}).listen(process.env.PORT);`;

const STEPS = [
  { request: "POST /", form: { t: "first" }, expect: { status: 303 } },
  { open: "/", bridge: "Bridge", expect: { shows: ["first"] } },
  { submit: { title: "é {hostile}" }, expect: { shows: ["é {hostile}"], reloads: true } },
  { click: "share", near: "é", expect: { posted: [{ text: "é {hostile}" }], reloads: false } },
];

async function visit(server, options = {}, steps = STEPS) {
  const check = { type: "acceptance", start: "node app.mjs", steps };
  return (await grade({ "app.mjs": server }, [check], options))[0];
}

test("a page is used as a user would, from a network of its own", async () => {
  expect(await visit(SERVER, { network: "isolated", browser: "required" })).toMatchObject(
    outcome("passed", "4 of 4"),
  );
});

test.each([
  ["escaped(note)", "note", /^step 3 .*text became markup/],
  ["textContent }));", "textContent });", /^step 2 .*threw SyntaxError.* at \/a.js:1/],
  ['action="/"', 'action="/new"', /^step 3 .*POST \/new got 405/],
])("a page with %s made %s fails", async (right, wrong, message) => {
  expect(await visit(SERVER.replace(right, wrong))).toMatchObject(outcome("failed", message));
});

test("with no browser the other steps are taken, and the result warns", async () => {
  expect(await visit(SERVER, { browser: "off" })).toMatchObject({
    ...outcome("passed", "1 of 4"),
    warning: expect.stringContaining("No page was opened"),
  });
  const suite = { turns: [], checks: [{ steps: STEPS }] };
  expect(() => requireBrowser(suite, "required", { locate: () => undefined })).toThrow(
    "cannot be met",
  );
});

test.each([
  ["'<h1>' + notes[0]", outcome("failed", /to stay text, got .*<i data-planted>/)],
  [
    `'<script>a = ' + JSON.stringify(notes[0]).replaceAll("</", "<\\\\/") + '</script>'`,
    outcome("passed", "2 of 2"),
  ],
])("a request finds whether %s keeps hostile text as text", async (body, expected) => {
  const steps = [{ ...STEPS[0], form: { t: "{hostile}" } }, { request: "GET /" }];
  const server = SERVER.replace("end(page())", `end(notes[0] && ${body})`);
  expect(await visit(server, {}, steps)).toMatchObject(expected);
});

test.each([
  ["alert('No luck')", outcome("passed", "1 of 1")],
  ["console.error('No luck')", outcome("failed", "not there before")],
])("whether a page that meets a failure with %s shows it", async (reaction, expected) => {
  const page = `<p>Loading</p><script>fetch('/api').then(() => ${reaction})</script>`;
  const server = SERVER.replace("end(page())", `end(${JSON.stringify(page)})`);
  const steps = [{ open: "/", failing: "/api", expect: { newText: true } }];
  expect(await visit(server, {}, steps)).toMatchObject(expected);
});
