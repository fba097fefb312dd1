module.exports = {
  DE: { name: "Germany", zone: "home", currency: "EUR", eu: true },
  FR: { name: "France", zone: "near", currency: "EUR", eu: true },
  NL: { name: "Netherlands", zone: "near", currency: "EUR", eu: true },
  GB: { name: "United Kingdom", zone: "near", currency: "GBP", eu: false },
  US: { name: "United States", zone: "far", currency: "USD", eu: false },
};
