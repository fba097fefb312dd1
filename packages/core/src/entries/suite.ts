export * from "../suite/catalog.ts";
export * from "../suite/starter.ts";
