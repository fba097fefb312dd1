export * from "../suite/catalog.ts";
export * from "../suite/from-code.ts";
export * from "../suite/load.ts";
export * from "../suite/script-file.ts";
export * from "../suite/script-schema.ts";
export * from "../suite/starter.ts";
