import { identifier, nonEmptyText, offerChoices, type Problem } from "@dhelix-e2e/base/input";
import * as z from "zod";

export const CACHE_KINDS = ["maven", "gradle", "npm", "pub", "pip", "go", "cargo"] as const;
export type CacheKind = (typeof CACHE_KINDS)[number];

const recipe = z.strictObject({ run: nonEmptyText, component: identifier.optional() });

/** A command that downloads what a suite needs, when run on the files that the suite's script writes. */
export type Recipe = z.infer<typeof recipe>;
export type Recipes = Partial<Record<CacheKind, Recipe>>;

export const recipesSchema = z.partialRecord(z.enum(CACHE_KINDS), recipe).optional();

export function recipeProblems({
  warm = {},
  components = {},
}: {
  warm?: Recipes;
  components?: object;
}): Problem[] {
  const names = Object.keys(components);
  return Object.entries(warm).flatMap(([kind, { component }]) => {
    if (component === undefined || names.includes(component)) return [];
    const fix =
      names.length > 0 ? offerChoices(component, names) : 'Declare it under "components".';
    return [{ path: ["warm", kind, "component"], message: `cannot be "${component}". ${fix}` }];
  });
}
