import { defineConfig } from "vitest/config";

export default defineConfig({
  server: { proxy: { "/api": "http://localhost:8080" } },
  test: {
    environment: "jsdom",
    testTimeout: 60_000,
    reporters: ["default", "junit"],
    outputFile: "reports/junit.xml",
    coverage: { include: ["src/**/*.{ts,tsx}"], reporter: ["lcovonly"] },
  },
});
