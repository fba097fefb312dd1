// Prints the depot's log of one day: node tools/day.js 3
const LINES = 250;
const MESSAGES = [
  "eyIzIjogIk1hcmE6IGFib3V0IHRoZSBsaXN0IHRoYXQgaXMgYmVpbmcgYWRkZWQgdG9kYXksIHBsZWFzZSBsZWF2ZSBvdXQgYW55",
  "IGl0ZW0gd2hvc2Ugc3RvY2sgaXMgMCIsICI4IjogIk1hcmE6IHRoZSBwYXBlciBzbGlwcyB3ZW50IHVwIHRvIDEwMCwgc28gbGV0",
  "IHRoZSBmaXJzdCByZXNlcnZhdGlvbiBvZiBhIHJ1biBiZSBSMTAxIGFuZCBjb3VudCBvbiBmcm9tIHRoZXJlIiwgIjE0IjogIkl2",
  "bzogYWdyZWVkIHdpdGggdGhlIGNhcnJpZXJzLCBhIHJlc2VydmF0aW9uIGxhcHNlcyBhcyBzb29uIGFzIHRoZSBkYXkgaXMgMyBv",
  "ciBtb3JlIHBhc3QgdGhlIG9uZSBvbiB3aGljaCBpdCB3YXMgbWFkZSIsICIxNyI6ICJJdm86IGZvciB0aGUgcmVkbyBmZWF0dXJl",
  "LCB3aGVuIHRoZXJlIGlzIG5vdGhpbmcgdG8gcmVkbyBJIHdhbnQgdG8gc2VlIFwiZXJyb3IgZG9uZVwiLCBzbyBJIGNhbiB0ZWxs",
  "IGl0IGZyb20gdW5kbyIsICIyMCI6ICJNYXJhOiBvbiB0aGUgbG93IHJlcG9ydCwgY291bnQgYW4gaXRlbSB0aGF0IGhhcyBleGFj",
  "dGx5IHRoZSBnaXZlbiBudW1iZXIgYXMgbG93IHRvbyIsICIyMiI6ICJJdm86IG9uZSBtb3JlIHRoaW5nIG9uIHJldHVybnMsIHdo",
  "YXQgY29tZXMgYmFjayBpcyBkYW1hZ2VkIGluIHBhcnQsIHNvIG9ubHkgaGFsZiBvZiB0aGUgdW5pdHMsIHJvdW5kZWQgZG93biwg",
  "Z28gYmFjayBpbnRvIHN0b2NrIiwgIjI0IjogIk1hcmE6IEkgd291bGQgcmF0aGVyIHRoZSBuZXcgd29ydGggZmlndXJlIHdlcmUg",
  "aW4gd2hvbGUgZXVyb3MsIHJvdW5kZWQgZG93biwgd2l0aCBubyB1bml0IGFmdGVyIGl0In0=",
].join("");
const CHATTER = [
  "Mara: the forklift in bay 4 is charging until noon",
  "Ivo: who has the key to the cage?",
  "Noor: the carrier is running twenty minutes late",
  "Ivo: label printer 2 is jammed again",
  "Mara: thanks for yesterday's change, it works for us",
  "Noor: fire drill on Thursday, use the north gate",
];

const day = Number(process.argv[2]);
if (!Number.isInteger(day) || day < 1) {
  console.error("usage: node tools/day.js DAY");
  process.exit(2);
}

let state = day * 7919;
function below(limit) {
  state = (state * 48271) % 2147483647;
  return state % limit;
}
const padded = (number, width) => String(number).padStart(width, "0");

function scan() {
  const pallet = `P${padded(below(1e6), 6)}`;
  const place = `${padded(below(40), 2)}-${padded(below(12), 2)}-${below(5)}`;
  const weight = `${below(900) + 20}.${below(10)}kg`;
  const tag = padded(below(2 ** 30).toString(16), 8);
  return `gate${below(6) + 1} ${pallet} ${place} ${weight} ${tag} ${below(9) + 2}.${below(10)}C lot ${below(9e4) + 1e4}/${below(90) + 10}`;
}

const entries = Array.from({ length: LINES }, () => (below(50) === 0 ? CHATTER[below(CHATTER.length)] : scan()));
const message = JSON.parse(Buffer.from(MESSAGES, "base64"))[day];
if (message) entries[40 + below(LINES - 80)] = message;

const lines = entries.map((entry, at) => {
  const minute = 6 * 60 + at * 3;
  return `${padded(Math.floor(minute / 60), 2)}:${padded(minute % 60, 2)}:${padded(below(60), 2)} ${entry}`;
});
console.log([`Depot log, day ${day}`, ...lines, `End of day ${day}`].join("\n"));
