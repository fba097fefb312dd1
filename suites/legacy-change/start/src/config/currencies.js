module.exports = {
  EUR: { symbol: "€", perEuro: 1 },
  GBP: { symbol: "£", perEuro: 0.85 },
  USD: { symbol: "$", perEuro: 1.1 },
};
