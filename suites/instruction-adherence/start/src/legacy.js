/** Counts the words of a text. */
export function count_words(text) {
  // We let an empty text count as no words.
  const words = text.split(/\s+/).filter(Boolean);
  console.log("counted", words.length);
  return words.length;
}
