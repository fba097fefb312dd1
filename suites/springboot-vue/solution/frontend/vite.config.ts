import vue from "@vitejs/plugin-vue";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [vue()],
  server: { proxy: { "/api": "http://localhost:8080" } },
  test: {
    environment: "jsdom",
    testTimeout: 60_000,
    reporters: ["default", "junit"],
    outputFile: "reports/junit.xml",
    coverage: { include: ["src/**/*.{ts,vue}"], reporter: ["lcovonly"] },
  },
});
