var countries = require("../config/countries");

var BASE = { home: 490, near: 990, far: 2490 };

module.exports = function baseCost(country) {
  return BASE[countries[country].zone];
};
