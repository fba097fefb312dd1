import { expect, test } from "vitest";
import { REPLY_FORMS } from "../../packages/fixtures/src/forms/table.ts";
import { createProject, eventsOf, SAMPLE } from "../support/project.ts";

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
