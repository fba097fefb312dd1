// Prices are in euro cents.
module.exports = [
  { sku: "AXE", name: "Hand axe", price: 3499, grams: 900, kind: "tool" },
  { sku: "SAW", name: 'Bow saw, 21"', price: 1895, grams: 650, kind: "tool" },
  { sku: "TWINE", name: "Jute twine", price: 333, grams: 120, kind: "tool" },
  { sku: "GUIDE", name: "Hedging guide", price: 1250, grams: 300, kind: "book" },
  { sku: "SEED", name: "Hawthorn seed", price: 199, grams: 15, kind: "plant" },
];
