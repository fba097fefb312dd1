import { addHit, type CoverageResults, type LineHits, wholeNumber } from "./results.ts";
import { childrenNamed, descendants, type XmlElement } from "./xml.ts";

export function readCobertura(root: XmlElement): CoverageResults {
  const files = descendants(root, "class").map((element) => {
    const lines: LineHits = new Map();
    for (const { attributes } of childrenNamed(element, "lines").flatMap((group) =>
      childrenNamed(group, "line"),
    )) {
      addHit(lines, wholeNumber(attributes.number, "a line number"), Number(attributes.hits) > 0);
    }
    return { path: element.attributes.filename ?? element.attributes.name ?? "", lines };
  });
  return { kind: "coverage", roots: descendants(root, "source").map(({ text }) => text), files };
}
