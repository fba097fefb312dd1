import { expect, test } from "vitest";
import { fitBoard } from "../src/progress/view.ts";

test("the live board stays within the screen, and counts the sessions that it leaves out", () => {
  const linesOf = (line: string, columns: number, rows: number) =>
    fitBoard("0 of 9 finished", Array(4).fill(line), { columns, rows }).split("\n");
  expect(linesOf("x".repeat(100), 120, 24)).toHaveLength(5);
  expect(linesOf("x".repeat(100), 40, 12).slice(3)).toEqual([
    "x".repeat(100),
    "  and 1 more running",
  ]);
  expect(linesOf("턴".repeat(100), 40, 12).at(-1)).toBe("  and 3 more running");
});
