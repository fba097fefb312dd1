export * from "../search/search.ts";
