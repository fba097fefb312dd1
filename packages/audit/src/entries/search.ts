export * from "../search.ts";
