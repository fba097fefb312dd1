module.exports = function sampleOrder() {
  return { id: 7, date: "2024-03-04", customer: { name: "Ada", country: "DE" }, items: [{ sku: "AXE", units: 2 }] };
};
