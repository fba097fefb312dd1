export * from "../suite/catalog.ts";
export * from "../suite/load.ts";
export * from "../suite/starter.ts";
