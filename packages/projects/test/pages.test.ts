// Acceptance steps in real Chromium.
import { execSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createProject } from "../../../test/support/project.ts";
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

const THROWS = SERVER.replace("textContent }));", "textContent });");
const withChrome = (CHROME_PATH: string) => ({ env: { ...process.env, CHROME_PATH } });

test("a page that was not opened is unverified, and the steps before it are taken", async () => {
  const unopened = (why: string) => outcome("unverified", new RegExp(`^1 of 4 .*${why}`));
  expect(await visit(THROWS, { browser: "off" })).toMatchObject(unopened("switched off"));
  expect(await visit(THROWS, withChrome("/nowhere"))).toMatchObject(unopened("names no program"));
  expect(await visit(THROWS, withChrome("/bin/true"))).toMatchObject(unopened("does not run"));
  await expect(visit(THROWS, { ...withChrome("/nowhere"), browser: "required" })).rejects.toThrow(
    "cannot be met",
  );
});

test("a page whose script lies on another host is unverified", async () => {
  const server = SERVER.replace('src="/a.js"', 'src="https://cdn.example/a.js"');
  expect(await visit(server, {}, [{ open: "/" }])).toMatchObject(
    outcome("unverified", "cdn.example"),
  );
});

test("a page that throws fails with no sandbox too", async () => {
  expect(await visit(THROWS, { sandbox: "off" })).toMatchObject(outcome("failed", "SyntaxError"));
});

test.each([
  "cache/chromium-1200/chrome-linux64/chrome",
  "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
])("a browser at %s is found past one that does not run", async (place) => {
  const { dir, env } = createProject();
  const real = execSync("command -v chromium || command -v google-chrome", { encoding: "utf8" });
  const script = (path: string, line: string) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  };
  for (const name of ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]) {
    script(`snap/${name}`, "echo snap 2.63");
  }
  script(place, `exec ${real.trim()} "$@"`);
  vi.stubEnv("HOME", dir);
  vi.stubEnv("PLAYWRIGHT_BROWSERS_PATH", join(dir, "cache"));
  onTestFinished(() => vi.unstubAllEnvs());
  const options = { env: { ...env, PATH: `${join(dir, "snap")}:${env.PATH}` } };
  expect(await visit(THROWS, options)).toMatchObject(outcome("failed", "SyntaxError"));
});

test("lists, styled boxes, cards and a form that must be opened are all used", async () => {
  const page = `<p id=log></p><script>const say = (text) => log.append(text + ";")</script>
    <div>Tea <select onchange="say(this.value)"><option>open<option>done</select></div>
    <div>Jam <label><input type=checkbox style="width:0;opacity:0" onchange="say('ticked')">✓</label></div>
    <div draggable=true>Card</div><h2 ondragover="return false" ondrop="say('dropped')">Doing</h2>
    <div id=box hidden><input oninput="go.disabled = !this.value.trim()"><button id=go disabled onclick="say('saved')">Save</button></div>
    <button onclick="box.hidden = false">New</button>`;
  const steps = [
    { open: "/" },
    { click: ".", near: "Tea", expect: { shows: ["done;"] } },
    { click: "checkbox", near: "Jam", expect: { shows: ["ticked;"] } },
    { click: "doing", near: "Card", expect: { shows: ["dropped;"] } },
    { submit: { title: " " }, expect: { hides: ["saved;"] } },
    { submit: { title: "x" }, expect: { shows: ["saved;"] } },
  ];
  const server = SERVER.replace("end(page())", `end(${JSON.stringify(page)})`);
  expect(await visit(server, {}, steps)).toMatchObject(outcome("passed", "6 of 6"));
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

test("a pattern that backtracks without end on a page's text is unverified", async () => {
  const steps = [
    { request: "POST /", form: { t: `${"a".repeat(60)}!` }, expect: { status: 303 } },
    { open: "/", expect: { matches: ["(a+)+$"] } },
  ];
  expect(await visit(SERVER, {}, steps)).toMatchObject(outcome("unverified", "limit of 2s"));
});
