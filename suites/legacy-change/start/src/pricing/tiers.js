var TIERS = [
  { units: 200, percent: 15 },
  { units: 50, percent: 10 },
  { units: 10, percent: 5 },
];

module.exports = function tierPercent(units) {
  for (var i = 0; i < TIERS.length; i++) {
    if (units > TIERS[i].units) return TIERS[i].percent;
  }
  return 0;
};
