import fc from "fast-check";
import { expect, test } from "vitest";
import { rememberedFlatMap } from "../src/remembered.ts";

const POOL = [{ n: 0 }, { n: 1 }, { n: 2 }, { n: 3 }, null];
const partsOf = (element) => Array(element?.n ?? 1).fill(element);

test("any series of lists, cut, changed and grown in place, gives what each would alone", () => {
  const edit = fc.record({
    drop: fc.nat(3),
    add: fc.array(fc.constantFrom(...POOL), { maxLength: 3 }),
  });
  const series = fc.array(fc.tuple(fc.nat(1), edit), { maxLength: 30 });
  fc.assert(
    fc.property(series, (steps) => {
      const flatMap = rememberedFlatMap(partsOf);
      const lists = [[], []];
      const results = steps.map(([which, { drop, add }]) => {
        const list = lists[which];
        list.splice(Math.max(0, list.length - drop), drop, ...add);
        return { got: flatMap(list), wanted: list.flatMap(partsOf) };
      });
      for (const { got, wanted } of results) expect(got).toEqual(wanted);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("two lists that grow by turns have each element worked on once", () => {
  const seen = [];
  const flatMap = rememberedFlatMap((element) => [seen.push(element)]);
  const lists = [[], []];
  for (let n = 0; n < 10; n++) {
    lists[n % 2] = [...lists[n % 2], { n }];
    flatMap(lists[n % 2]);
  }
  expect(seen).toHaveLength(10);
});
