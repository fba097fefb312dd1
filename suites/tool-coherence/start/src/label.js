import { priceFor } from "./rates.js";

export function labelFor(recipient, grams) {
  const price = (priceFor(grams) / 100).toFixed(2);
  return `${recipient} | ${grams} g | ${price}`;
}
