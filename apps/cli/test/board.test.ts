import { expect, test } from "vitest";
import { fitBoard } from "../src/progress/board.ts";

test("the live board stays within the screen, and counts the sessions that it leaves out", () => {
  const linesOf = (line, columns, rows) =>
    fitBoard("0 of 9 finished", Array(4).fill(line), { columns, rows }).split("\n");
  expect(linesOf("x".repeat(100), 120, 24).slice(1)).toEqual(Array(4).fill("x".repeat(100)));
  expect(linesOf("x".repeat(100), 40, 4).slice(1)).toEqual([
    "x".repeat(39),
    "  and 3 more running",
  ]);
  expect(linesOf("턴".repeat(100), 41, 12).at(-1)).toBe("턴".repeat(20));
});
