import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Slow tiers live in test/slow and have npm scripts of their own.
    include: process.env.SLOW_TESTS
      ? ["test/slow/**/*.test.ts"]
      : ["{apps,packages}/*/test/**/*.test.ts", "test/e2e/**/*.test.ts"],
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
