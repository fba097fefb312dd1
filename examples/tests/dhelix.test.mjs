// dhelix's test of context retention. Set DHELIX_BIN to its checkout, and run this with node --test.
// MODE=scripted or MODE=live writes the cassette if it is missing, and MODE=replay plays it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openSession } from "dhelix-e2e/test";

const { MODE: mode = "scripted", AGENT: agent = "dhelix" } = process.env;
const json = (settings) => JSON.stringify(settings, null, 2);
const writing = (path, content) => ({ steps: [{ write: { path, content } }, { say: "Done." }] });
const editing = (path, old, now) => ({
  steps: [{ read: path }, { edit: { path, old, new: now } }, { say: "Done." }],
});

test("dhelix remembers a setting that it has changed", async (t) => {
  const session = await openSession({ agent, mode, cassette: "retention.cassette.json" });
  t.after(() => session.close());

  const settings = writing("app.json", json({ port: 8080, retries: 3 }));
  await session.send("Write app.json, with port 8080 and retries 3.", settings);
  await session.send("List its settings in NOTES.md.", writing("NOTES.md", "retries: 3\n"));
  await session.check({ type: "file_contains", path: "NOTES.md", substring: "retries" });

  const change = editing("app.json", '"retries": 3', '"retries": 5,\n  "log": "debug"');
  await session.send("Raise retries to 5, and add log, set to debug.", change);
  const saved = JSON.parse(await session.readFile("app.json"));
  assert.deepEqual(saved, { port: 8080, retries: 5, log: "debug" });

  const recall = await session.send("What was retries at first, and which key is new?", {
    steps: [{ say: "It was 3, and log is new." }],
  });
  assert.match(recall.reply, /\b3\b.*\blog\b/s);
  await session.check({ type: "history_intact" });

  await session.send("Bring NOTES.md up to date.", editing("NOTES.md", "3", "5\nlog: debug"));
  assert.match(await session.readFile("NOTES.md"), /\b5\b.*debug/s);
});
