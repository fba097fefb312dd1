export * from "../toolchains/browser.ts";
export * from "../toolchains/caches.ts";
export * from "../toolchains/confinement.ts";
export * from "../toolchains/diagnose.ts";
export * from "../toolchains/needs.ts";
export * from "../toolchains/solution.ts";
export * from "../toolchains/tsx.ts";
export * from "../toolchains/with-caches.ts";
