import { expect, test } from "vitest";
import { Edits } from "../src/watch/edits.ts";

const changed = (...paths: string[]) => paths.map((path) => ({ path, isNew: false }));

test("a file that two builds in a row write is their output, until the user edits it", () => {
  const edits = new Edits();
  expect(edits.duringBuild(changed("out.js", "main.ts"))).toEqual(["out.js", "main.ts"]);
  expect(edits.duringBuild(changed("out.js"))).toEqual([]);
  expect(edits.duringBuild(changed("out.js", "main.ts"))).toEqual(["main.ts"]);
  expect(edits.betweenBuilds(changed("out.js"))).toEqual(["out.js"]);
  expect(edits.duringBuild(changed("out.js"))).toEqual(["out.js"]);
});

test("a source that is saved during several builds is built each time, but no build goes on for ever", () => {
  const edits = new Edits();
  edits.betweenBuilds(changed("main.ts"));
  const rebuilds = Array.from({ length: 6 }, () => edits.duringBuild(changed("main.ts")).length);
  expect(rebuilds).toEqual([1, 1, 1, 1, 0, 0]);
});
