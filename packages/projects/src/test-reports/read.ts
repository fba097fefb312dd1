import { parseJson } from "@dhelix-e2e/base";
import { readCobertura } from "./cobertura.ts";
import { isDartEvents, readDartEvents } from "./dart-events.ts";
import { isGoEvents, isGoProfile, readGoEvents, readGoProfile } from "./go.ts";
import { isIstanbul, readIstanbul } from "./istanbul.ts";
import { isJacocoCsv, readJacocoCsv, readJacocoXml } from "./jacoco.ts";
import { readJUnit } from "./junit.ts";
import { isLcov, readLcov } from "./lcov.ts";
import type { Results } from "./results.ts";
import { parseXml, type XmlElement } from "./xml.ts";

const XML_READERS = new Map<string, (root: XmlElement) => Results>([
  ["testsuites", readJUnit],
  ["testsuite", readJUnit],
  ["report", readJacocoXml],
  ["coverage", readCobertura],
]);

/** Tells the format from the content. Undefined for an unknown format; throws DamagedReport. */
export function readResults(content: string): Results | undefined {
  const text = content.trimStart();
  if (text.startsWith("<")) {
    const root = parseXml(text);
    return XML_READERS.get(root.name)?.(root);
  }
  if (isJacocoCsv(text)) return readJacocoCsv(text);
  const json = parseJson(text);
  if (isIstanbul(json)) return readIstanbul(json);
  if (isGoProfile(text)) return readGoProfile(text);
  if (isGoEvents(text)) return readGoEvents(text);
  if (isDartEvents(text)) return readDartEvents(text);
  return isLcov(text) ? readLcov(text) : undefined;
}
