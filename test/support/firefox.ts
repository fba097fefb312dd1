// Drives a stock Firefox over WebDriver BiDi, which Playwright cannot: it needs a build of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { WebSocket } from "ws";
import { findProgram } from "../../packages/sandbox/src/confinement/environment.ts";
import type { Project } from "./project.ts";

async function connect(project: Project) {
  const program = findProgram("firefox-esr", process.env.PATH) ?? "firefox";
  const profile = join(project.root, "firefox");
  mkdirSync(profile);
  const flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"];
  const child = spawn(program, flags, { env: project.env, stdio: ["ignore", "ignore", "pipe"] });
  project.onCleanup(() => child.kill("SIGKILL") && once(child, "exit"));
  let said = "";
  child.stderr.on("data", (text) => {
    said += text;
  });
  await expect.poll(() => said, { timeout: 120_000 }).toMatch(/ws:\S+\n/);
  const socket = new WebSocket(`${/ws:\S+/.exec(said)[0]}/session`);
  await once(socket, "open");
  project.onCleanup(() => socket.terminate());
  let sent = 0;
  return async function send(method: string, params: object) {
    const id = ++sent;
    socket.send(JSON.stringify({ id, method, params }));
    for (;;) {
      const answer = JSON.parse((await once(socket, "message"))[0]);
      if (answer.id !== id) continue;
      if (answer.type === "error") throw new Error(`${method}: ${answer.message}`);
      return answer.result;
    }
  };
}

/** One tab, with the few methods of Playwright's page that the tests share. */
export async function openFirefox(project: Project) {
  const send = await connect(project);
  await send("session.new", { capabilities: {} });
  const { context } = await send("browsingContext.create", { type: "tab" });
  const inTab = (method: string, params: object) => send(method, { context, ...params });
  await inTab("browsingContext.setViewport", { viewport: { width: 1280, height: 800 } });

  async function evaluate(work: (given) => unknown, given?: unknown) {
    const expression = `(async () => JSON.stringify(await (${work})(${JSON.stringify(given)}) ?? null))()`;
    const ran = await send("script.evaluate", {
      expression,
      target: { context },
      awaitPromise: true,
    });
    if (ran.type === "exception") throw new Error(ran.exceptionDetails.text);
    return JSON.parse(ran.result.value);
  }
  const act = (type: string, actions: object[]) =>
    inTab("input.performActions", { actions: [{ type, id: type, actions }] });

  async function click(selector: string) {
    const middle = await evaluate((wanted) => {
      const element = document.querySelector(wanted);
      element.scrollIntoView({ block: "nearest" });
      const { x, y, width, height } = element.getClientRects()[0];
      return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
    }, selector);
    const press = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
    await act("pointer", [{ type: "pointerMove", ...middle }, ...press]);
  }
  const CONTROL = "\uE009";
  const keys = (type: string) => [CONTROL, "v"].map((value) => ({ type, value }));
  return {
    evaluate,
    click,
    paste: () => act("key", [...keys("keyDown"), ...keys("keyUp")]),
    goto: (url: string) => inTab("browsingContext.navigate", { url, wait: "complete" }),
    reload: () => inTab("browsingContext.reload", { wait: "complete" }),
    goBack: () => inTab("browsingContext.traverseHistory", { delta: -1 }),
    goForward: () => inTab("browsingContext.traverseHistory", { delta: 1 }),
  };
}
