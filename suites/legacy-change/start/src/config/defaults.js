module.exports = {
  prefix: "INV",
  shipping: { freeFrom: 15000, perKilo: 90 },
};
