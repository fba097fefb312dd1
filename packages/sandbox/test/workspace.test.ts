import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSize } from "../../base/src/units.ts";
import { listenersIn } from "../src/confinement/network.ts";
import { bytesOf, nameOf } from "../src/workspace/names.ts";

test("any file name is well-formed text, and turns back into its bytes", () => {
  const standIn = Buffer.from("a\uef80");
  const names = fc.oneof(
    fc.uint8Array({ maxLength: 12 }).map((bytes) => Buffer.from(bytes)),
    fc.string({ unit: "binary" }).map((text) => Buffer.from(text)),
    fc.constant(standIn),
  );
  const roundTrip = (bytes: Buffer) => {
    expect(Buffer.from(nameOf(bytes)).toString()).toBe(nameOf(bytes));
    expect(bytesOf(nameOf(bytes))).toEqual(bytes);
  };
  fc.assert(fc.property(names, roundTrip), { seed: 17, numRuns: 300 });
  expect(nameOf(Buffer.from("café 한글"))).toBe("café 한글");
});

test.each([
  ["512M", 512 * 2 ** 20],
  ["1.5 GiB", 1.5 * 2 ** 30],
  ["4gb", 4 * 2 ** 30],
  ["512", undefined],
  ["0G", undefined],
  ["-1G", undefined],
])("the size %s", (text, bytes) => {
  expect(parseSize(text)).toBe(bytes);
});

test("only what listens on the host's loopback is bridged", () => {
  const row = (address: string, state = "0A") => `   0: ${address} 00000000:0000 ${state} 0:0\n`;
  const table = [
    row("0100007F:1538"),
    row("00000000:0050"),
    row("0500000A:0051"),
    row("0100007F:0052", "01"),
    row("0000000000000000FFFF00000100007F:1F90"),
    row("00000000000000000000000001000000:0053"),
  ].join("");
  expect(listenersIn(table).map(({ host, port }) => `${host} ${port}`)).toEqual([
    "127.0.0.1 5432",
    "127.0.0.1 80",
    "127.0.0.1 8080",
    "::1 83",
  ]);
});
