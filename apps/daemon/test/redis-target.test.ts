import fc from "fast-check";
import { expect, test } from "vitest";
import { parseRedisUrl } from "../src/machine/redis-target.ts";

test("any password comes through a URL intact, and stays out of its label", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), fc.nat(15), (password, db) => {
      const { options, label } = parseRedisUrl(
        `rediss://me:${encodeURIComponent(password)}@queue.test:6380/${db}`,
      );
      expect(options).toMatchObject({
        username: "me",
        password,
        db,
        port: 6380,
        tls: { servername: "queue.test" },
      });
      expect(label).toBe(`rediss://queue.test:6380/${db}`);
    }),
    { seed: 1 },
  );
});

test.each([
  ["redis://localhost", { host: "localhost", port: 6379, db: 0, tls: undefined }],
  ["redis://[::1]:7000/", { host: "::1", port: 7000 }],
  ["unix:///run/redis.sock", { path: "/run/redis.sock" }],
  ["/run/redis.sock", { path: "/run/redis.sock" }],
])("reads %s", (url, options) => {
  expect(parseRedisUrl(url).options).toMatchObject(options);
});

test.each([
  "",
  "localhost:6379",
  "http://:hunter2@host",
  "redis://:hunter2%@host",
  "redis://:hunter2@host/one",
])("refuses %j without repeating it", (url) => {
  expect(() => parseRedisUrl(url)).toThrow(/^(?![\s\S]*hunter2)The Redis URL/);
});
