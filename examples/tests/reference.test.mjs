// Run it with: node --test examples/tests/reference.test.mjs
import assert from "node:assert/strict";
import { test } from "node:test";
import { openSession } from "dhelix-e2e/test";

test("the agent edits a file, and remembers that it did", async (t) => {
  const session = await openSession({ agent: "reference", files: { "a.txt": "old\n" } });
  t.after(() => session.close());

  const edit = await session.send("Change old to new in a.txt.", {
    steps: [{ edit: { path: "a.txt", old: "old", new: "new" } }, { say: "Changed." }],
  });
  assert.deepEqual(edit.changes, [{ path: "a.txt", change: "modified" }]);
  assert.equal(await session.readFile("a.txt"), "new\n");

  const recall = await session.send("What did it say before?", {
    steps: [{ say: "It said old." }],
  });
  assert.equal(recall.reply, "It said old.");
  assert.deepEqual(recall.findings, []);
  await session.check({ type: "history_intact" });
});

test("an interrupt stops a command, and the conversation goes on", async (t) => {
  const session = await openSession({ agent: "reference" });
  t.after(() => session.close());

  const turn = await session.send("Run the slow job.", {
    steps: [{ run: "touch started; sleep 60; touch finished" }, { say: "It ran." }],
    interrupt: { during: "tool", once: "started" },
  });
  assert.ok(turn.interrupted);
  await session.send("Never mind.", { steps: [{ say: "All right." }] });
  await session.check({ type: "file_absent", path: "finished" }, { type: "no_findings" });
});

test("a call that the user denies has no effect", async (t) => {
  const session = await openSession({
    agent: "reference",
    files: { "keep.txt": "mine\n" },
    permission: (what) => !what.includes("rm "),
  });
  t.after(() => session.close());

  await session.send("Tidy up.", {
    steps: [{ run: "rm keep.txt" }, { say: "I was not allowed." }],
  });
  await session.check({ type: "file_exists", path: "keep.txt" });
});
