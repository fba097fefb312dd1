import { expect, test } from "vitest";
import { revealedExtras, shownExtras, splitExtras } from "../src/domain/extras.ts";

const SHELL = { HOUSE_KEY: "under-the-flower-pot" };

test("what looks secret is withheld from all that is stored, and still reaches the agent", () => {
  const env = {
    LEVEL: "debug",
    SORT_KEY: "name",
    DB_PASSWORD: "pw1",
    DB: "postgres://me:pw2@db/x",
    NOTE: "it is under-the-flower-pot",
  };
  const args = ["--fast", "--token", "pw3", "auth.token=pw4", `sk-${"a1".repeat(16)}`, "-v=1"];
  const { extras, secrets } = splitExtras({ env, agentArgs: args }, SHELL);
  expect(JSON.stringify(extras)).not.toMatch(/pw\d|flower|a1a1/);
  expect(shownExtras(extras)).toEqual({
    env: { LEVEL: "debug", SORT_KEY: "name", DB_PASSWORD: null, DB: null, NOTE: null },
    agentArgs: ["--fast", "--token", "SECRET", "auth.token=SECRET", "SECRET", "-v=1"],
  });
  expect(revealedExtras(extras, secrets)).toEqual({ env, args });
});

test("a secret is found again under its own name only if the shell's variable held it", () => {
  const namesFor = (value: string | null) =>
    Object.keys(splitExtras({ env: { HOUSE_KEY: value } }, SHELL).secrets);
  expect(namesFor(null)).toEqual(["HOUSE_KEY"]);
  expect(namesFor("a-stand-in-for-it")).toEqual(["E2E_AGENT_HOUSE_KEY"]);
});
