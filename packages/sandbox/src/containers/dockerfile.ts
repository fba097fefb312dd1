/** Takes `<<EOF` and `<<-"EOF"`; leaves `<<<word`. */
const HERE_DOCUMENT = /(?<!<)<<-?["']?([A-Za-z_]\w*)/g;

/** Puts `added` after each FROM. A line that only goes on from another, or lies in a here-document, is none. */
export function afterEachFrom(dockerfile: string, added: string): string {
  const lines = dockerfile.split("\n");
  const awaited: string[] = [];
  let instruction = "";
  const changed = lines.map((line, at) => {
    const text = line.trim();
    if (awaited.length > 0) {
      if (text === awaited[0]) awaited.shift();
      return line;
    }
    if (text === "" || text.startsWith("#")) return line;
    instruction += `${text} `;
    if (text.endsWith("\\")) return line;
    const isFrom = /^FROM\s/i.test(instruction);
    const ends = [...instruction.matchAll(HERE_DOCUMENT)].map(([, end = ""]) => end);
    // With no end, it was a shift in some program's text.
    awaited.push(...ends.filter((end) => lines.slice(at).some((later) => later.trim() === end)));
    instruction = "";
    return isFrom ? `${line}\n${added}` : line;
  });
  return changed.join("\n");
}
