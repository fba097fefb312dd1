var RATES = {
  DE: { tool: 19, book: 7, plant: 7 },
  FR: { tool: 20, book: 5.5, plant: 10 },
  NL: { tool: 21, book: 9, plant: 9 },
};

module.exports = function rateOf(country, kind) {
  return RATES[country] ? RATES[country][kind] : 0;
};
