export * from "../input/data-file.ts";
export * from "../input/fields.ts";
export * from "../input/suggest.ts";
export * from "../input/text-file.ts";
export * from "../input/yaml-text.ts";
export * from "../input/yaml-writing.ts";
export * from "../units.ts";
