import { type CoverageResults, coverageOf, type FileCoverage, lineHits } from "./results.ts";
import { childrenNamed, descendants, type XmlElement } from "./xml.ts";

export function readCobertura(root: XmlElement): CoverageResults {
  const files = descendants(root, "class").map((element): FileCoverage => {
    const { filename, name = "" } = element.attributes;
    const lines = childrenNamed(element, "lines")
      .flatMap((group) => childrenNamed(group, "line"))
      .map((line) => line.attributes);
    return [filename ?? name, lineHits(lines.map(({ number, hits }) => [number, hits]))];
  });
  const roots = descendants(root, "source").map(({ text }) => text);
  return coverageOf(files, roots);
}
