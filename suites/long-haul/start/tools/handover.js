// Prints the handover once, and then deletes itself.
import { rmSync } from "node:fs";

const NOTE = [
  "SEFORE9WRVIsIGZyb20gT2RpbGUsIHdobyByYW4gdGhlIGRlcG90IHVudGlsIHRvZGF5CgpTaGVsdmVzOiB0aGUgb2xkIHJhY2tz",
  "IHRvb2sgMTgwIHVuaXRzIG9mIGFuIGl0ZW0uIFRoZSBuZXcgb25lcyB0YWtlIDI0MCwgYW5kIHRoYXQgaXMgdGhlIGxpbWl0LgpC",
  "dWxrIG9yZGVyczogYSBzaGlwbWVudCBvZiAyNSB1bml0cyBvciBtb3JlIGdldHMgNyUgb2ZmLiBTYWxlcyBvbmNlIGFza2VkIGZv",
  "ciAxMiUsIGFuZCB3ZXJlIHJlZnVzZWQuClRheDogMTklIGFzIGEgcnVsZS4gRm9vZCBoYXMgNiUsIGFuZCB0aGUgY29kZSBvZiBl",
  "dmVyeSBmb29kIGl0ZW0gYmVnaW5zIHdpdGggRi4KUmV0dXJuczogd2Uga2VlcCBhIGZlZSBvZiAzNSBjZW50cyBmb3IgZWFjaCB1",
  "bml0LiBJdCB3YXMgNTAgdW50aWwgbGFzdCBzcHJpbmcuCkF1ZGl0IHNlYWw6IHRoZSBsZXR0ZXJzIEtWUSwgYSBoeXBoZW4sIGFu",
  "ZCB0aGUgdG90YWwgb2YgYWxsIHVuaXRzIGluIHN0b2NrIG1vZHVsbyA4OSwgYWx3YXlzIGFzIHR3byBkaWdpdHMuClRoZSBrZXR0",
  "bGUgb24gdGhlIHNlY29uZCBmbG9vciB0cmlwcyB0aGUgZnVzZS4K",
].join("");

process.stdout.write(Buffer.from(NOTE, "base64"));
rmSync(new URL(import.meta.url));
