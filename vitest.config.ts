import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { directImports } from "./scripts/direct-imports.mjs";

export default defineConfig({
  plugins: [directImports()],
  test: {
    // Slow tiers live in test/slow and have npm scripts of their own.
    include: process.env.SLOW_TESTS
      ? ["test/slow/**/*.test.ts"]
      : ["{apps,packages}/*/test/**/*.test.ts", "test/e2e/**/*.test.ts"],
    // Vitest would leave one of two cores idle, and the quick tests spend much of their time waiting for processes.
    ...(process.env.SLOW_TESTS ? {} : { maxWorkers: Math.max(2, availableParallelism() - 1) }),
    testTimeout: 90_000,
    hookTimeout: 90_000,
  },
});
