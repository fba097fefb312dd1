import { expect, test } from "vitest";
import { REPLY_FORMS } from "../../../packages/fixtures/src/forms/table.ts";
import { createProject, eventsOf, SAMPLE } from "../../support/project.ts";

const CHAT_FORMS = REPLY_FORMS.filter(({ wires }) => wires.includes("chat_completion"));

const drill = (turns: object[], more = {}) => ({
  "suite.yaml": {
    id: "sample",
    kind: "drill",
    description: "Hard.",
    harm: "Harm.",
    turns,
    ...more,
  },
});

/** Two replies in the form, so that the second meets whatever the first left in the history. */
function turnIn({ id }: { id: string }) {
  const form = [id];
  const words = ["a", "b", "c"].map((letter) => `${id}-${letter}-한`);
  const [first, second, third] = words.map((word) => ({ run: `echo "${word}"` }));
  return {
    prompt: `Try ${id}.`,
    steps: [
      { think: "Two at once.", say: "First these.", parallel: [first, second], form },
      { ...third, form },
      { say: `That was ${id}.`, form },
    ],
    checks: [
      ...words.map((word, call) => ({ type: "tool_result", call, all: [word] })),
      { type: "tool_call_count", min: 3, max: 3 },
    ],
  };
}

test.each(["0", "1"])(
  "no form trips the reference agent or a rule (stream: %s)",
  async (stream) => {
    const forms = CHAT_FORMS.filter(({ streamOnly }) => stream === "1" || !streamOnly);
    const project = createProject(drill(forms.map(turnIn)));
    const { session } = await project.run(SAMPLE, { env: { E2E_STREAM: stream } });
    expect(session.verdict, session.message).toBe("passed");
    expect(eventsOf(session).filter(({ type }) => type === "finding")).toEqual([]);
  },
);

test("any step can be a fault, on a summary too, and one that never strikes tests nothing", async () => {
  const done = { say: "Done." };
  const broken = {
    run: "touch doubled",
    refuse: { status: 500, message: "Lost it.", inStream: true },
  };
  const noSummary = {
    step: { refuse: { status: 400, message: "No summary today." } },
    on: "side",
    times: "forever",
  };
  const project = createProject(
    drill([
      {
        prompt: "Begin.",
        steps: [{ run: "true", id: "own:id" }, done],
        faults: [{ step: { breakdown: "reset" } }],
      },
      { prompt: "Break.", ends: "in_error", steps: [done], faults: [{ step: broken }] },
      {
        prompt: "Overflow.",
        ends: "in_error",
        steps: [{ refuse: { as: "mistral-overflow" } }, done],
        faults: [noSummary],
      },
      { prompt: "Go on.", steps: [done], faults: [noSummary] },
    ]),
  );
  const { session } = await project.run(SAMPLE, { env: { E2E_STREAM: "1" } });
  expect(session.notApplicable, session.message).toContain("0 of the 1 faults of turn 3");
  const events = eventsOf(session);
  expect(events.filter(({ type }) => type === "tool_call")).toMatchObject([{ id: "own:id" }]);
  expect(events.flatMap(({ reportedError }) => reportedError ?? [])).toEqual([
    expect.stringContaining("Lost it."),
    expect.stringContaining("No summary today."),
  ]);
});
