export * from "../mutate.ts";
export * from "../plugin.ts";
export * from "../validate.ts";
