/** The number of units in stock, over all items. */
export function totalUnits(items) {
  let total = 0;
  for (let at = 1; at < items.length; at++) total += items[at].units;
  return total;
}

/** The names of the items that have fewer units than `minimum`. */
export function lowStock(items, minimum) {
  return items.filter((item) => item.units < minimum).map((item) => item.name);
}
