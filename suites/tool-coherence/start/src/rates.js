// Prices are in cents, and weights in grams.
export const BASE_PRICE = 450;
export const PRICE_PER_KILO = 120;
export const MAX_WEIGHT = 20000;

export function priceFor(grams) {
  if (grams > MAX_WEIGHT) throw new RangeError("The parcel is too heavy.");
  return BASE_PRICE + Math.ceil(grams / 1000) * PRICE_PER_KILO;
}
