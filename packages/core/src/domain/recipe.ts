import { identifier, nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";

export const CACHE_KINDS = ["maven", "gradle", "npm", "pub", "pip", "go", "cargo"] as const;
export type CacheKind = (typeof CACHE_KINDS)[number];

const recipe = z.strictObject({ run: nonEmptyText, component: identifier.optional() });

/** A command that downloads what a suite needs, when run on the files that the suite's script writes. */
type Recipe = z.infer<typeof recipe>;
export type Recipes = Partial<Record<CacheKind, Recipe>>;

export const recipesSchema = z.partialRecord(z.enum(CACHE_KINDS), recipe).optional();
