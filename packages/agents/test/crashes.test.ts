import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { explainExit } from "../src/drivers/failures.ts";

const PROGRAM = `
import logging, sys
def ask():
    raise OSError("Connection error.")
def main():
    try:
        ask()
    except OSError:
        if sys.argv[1] == "raises":
            raise RuntimeError("while handling it")
        logging.exception("The request failed")
        sys.exit(1)
main()
`;

test.skipIf(spawnSync("python3", ["-V"]).error).each([
  ["logs", false],
  ["raises", true],
])("that a Python agent which %s its error has crashed is %s", (way, crashed) => {
  const { status, stderr } = spawnSync("python3", ["-c", PROGRAM, way], { encoding: "utf8" });
  const exit = { code: status, description: "exited with code 1" };
  expect(explainExit(exit, stderr)).toMatchObject({ crashed });
});
