import { expect, test } from "vitest";
import { isServer } from "../src/session/background-waits.ts";

test.each([
  ["npm run dev", true],
  ["cd web && npm run dev 2>&1 | tee log;", true],
  ["node src/server.js &", true],
  ["npm start & sleep 2; npm test", false],
  ["node test/server.js", false],
  ["make serve-test", false],
])("final checks tell a server from a command that ends: %s", (line, expected) => {
  expect(isServer(line)).toBe(expected);
});
