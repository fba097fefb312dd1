import { expect, test } from "vitest";
import { MAX_HEARTBEAT_FILES, summarize } from "../src/domain/summary.ts";

const created = (path) => ({ path, change: "created" });
const deleted = (path) => ({ path, change: "deleted" });
const changed = (...changes) => ({ type: "files_changed", turn: 0, changes });
const ended = (...changes) => ({ type: "turn_end", turn: 0, changes });
const heartbeat = (filesCreated) => ({ type: "heartbeat", filesCreated });
const filesAfter = (...events) =>
  summarize([{ type: "turn_start", turn: 0 }, ...events]).filesCreated;

test("the created files follow every change, before and after a turn's end", () => {
  const events = [changed(created("a"), created("b")), ended(created("c")), changed(deleted("a"))];
  expect(filesAfter(...events)).toEqual(["b", "c"]);
});

test("a heartbeat replaces the created files, unless it is full", () => {
  const full = Array.from({ length: MAX_HEARTBEAT_FILES }, (_, nth) => `file${nth}`);
  expect(filesAfter(ended(created("a")), heartbeat(["b"]))).toEqual(["b"]);
  expect(filesAfter(ended(created("a")), heartbeat(full))).toEqual(["a", ...full]);
});
