import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, result, said, user } from "../../../fixtures/test/replay-support.ts";
import { SessionStop } from "../../src/domain/stop.ts";
import { FileJournal } from "../../src/run/in-process.ts";
import { readJournal } from "../../src/session/replies/journal.ts";
import { Resumption } from "../../src/session/replies/resumption.ts";
import { connect, liveModel, scratchFolder, sessionContext } from "./support.ts";

const PROMPTS = ["List the files.", "Thanks."];
const LIST = call("bash", { command: "ls" });
const FIRST = [user(PROMPTS[0])];
const SECOND = [...FIRST, LIST, result("a.txt")];

function attempt(journal, model, workspace = "/workspace") {
  const context = { ...sessionContext(PROMPTS), places: { workspace } };
  const resumption = new Resumption(context, journal);
  const replies = resumption.over(model);
  const agent = connect(replies, context);
  agent.beginTurn(0);
  const origins = () => context.evidence.summary.turns[0].exchanges.map(({ origin }) => origin);
  return { ...context, ...agent, resumption, replies, origins };
}

function journals() {
  const dir = scratchFolder();
  return Object.assign(() => new FileJournal(dir, "001"), {
    path: join(dir, "journals", "001.jsonl"),
  });
}

test("a second attempt pays only for what the first had not finished", async () => {
  const journal = journals();
  const first = attempt(journal(), liveModel({ items: [LIST] }, { status: 503 }));
  await first.ask(FIRST);
  await first.ask(SECOND);

  const model = liveModel({ items: [said("One file.")] });
  const second = attempt(journal(), model);
  expect(await second.ask(FIRST)).toContain("ls");
  expect(await second.ask(SECOND)).toContain("One file.");
  second.replies.endTurn(0);
  expect(second.origins()).toEqual(["journal", "live"]);
  expect(model.asked).toHaveLength(1);
  expect(second.resumption.past.diverged).toBe(false);
});

test("a request that the journal lacks goes live alone, and a reply that is never asked for diverges", async () => {
  const journal = journals();
  const first = attempt(journal(), liveModel({ items: [LIST] }, { items: [said("One file.")] }));
  await first.ask(FIRST);
  await first.ask(SECOND);

  const second = attempt(journal(), liveModel({ items: [said("A title")] }));
  await second.ask([user("Name this chat.")], { tools: {} });
  await second.ask(FIRST);
  expect(second.origins()).toEqual(["live", "journal"]);
  expect(second.resumption.past.diverged).toBe(false);
  second.replies.endTurn(0);
  expect(second.resumption.past.diverged).toBe(true);
  expect(readJournal(journal().earlier).diverged).toBe(true);
});

test("a finished turn keeps its verdicts, and a session that failed gets no second chance", async () => {
  const journal = journals();
  const first = attempt(journal(), liveModel({ items: [said("None.")] }));
  await first.ask(FIRST);
  const check = { type: "command", verdict: "failed", message: "flaked" };
  first.resumption.keep({ kind: "checked", turn: 0, at: 0, result: check });
  first.beginTurn(1);
  first.resumption.keepFailure(new SessionStop("failed", "It crashed."));

  const model = liveModel();
  const second = attempt(journal(), model);
  await second.ask(FIRST);
  expect(second.resumption.past.checks.get(0)).toEqual([check]);
  second.beginTurn(1);
  await second.ask([...FIRST, said("None."), user(PROMPTS[1])]);
  expect(second.stopSwitch.reason).toMatchObject({ verdict: "failed", message: "It crashed." });
  expect(model.asked).toEqual([]);
});

test.each([false, true])(
  "the agent sees the end of a reply only once it is in the journal (stream: %s)",
  async (stream) => {
    const waiting = [];
    const journal = { earlier: [], append: () => new Promise((resolve) => waiting.push(resolve)) };
    const sent = [];
    const asking = attempt(journal, liveModel({ items: [said("None.")] })).ask(FIRST, {
      stream,
      sent,
    });
    await expect.poll(() => waiting.length).toBeGreaterThan(0);
    const END = /"finish_reason":"stop"|\[DONE\]|^end$/m;
    expect(sent.join("\n")).not.toMatch(END);
    for (const resolve of waiting) resolve();
    expect(await asking).toMatch(END);
  },
);

test("a cassette below the journal still holds the next turn back for its background work", async () => {
  const awaited = [];
  const cassette = { ...liveModel(), afterTurn: async (turn) => awaited.push(turn) };
  await attempt(journals()(), cassette).replies.afterTurn(0);
  expect(awaited).toEqual([0]);
});

test("an attempt that has lost its session pays for nothing", async () => {
  const model = liveModel({ items: [LIST] });
  const session = attempt(
    { earlier: [], confirm: () => Promise.reject(new Error("Lost.")) },
    model,
  );
  await session.ask(FIRST);
  expect(model.asked).toEqual([]);
  expect(session.stopSwitch.reason.message).toBe("Lost.");
});

test("a journal drops half a line, and moves earlier attempts into the last one's folders", async () => {
  const journal = journals();
  const read = call("read", { path: "/first/a.txt" });
  await attempt(journal(), liveModel({ items: [read] }), "/first").ask(FIRST);
  appendFileSync(journal.path, '{"kind":"exch');
  await journal().append(
    JSON.stringify({ kind: "attempt", v: 1, places: { workspace: "/second" } }),
  );
  const { exchanges } = readJournal(journal().earlier);
  expect(exchanges).toHaveLength(1);
  expect(JSON.stringify(exchanges)).toContain("/second/a.txt");
});

test("a journal of a newer version is refused", () => {
  expect(() => readJournal(['{"kind":"attempt","v":99,"places":{}}'])).toThrow("newer dhelix-e2e");
});
