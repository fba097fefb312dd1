import { parseJson } from "@dhelix-e2e/base";
import {
  isIstanbul,
  LCOV_RECORD,
  readCobertura,
  readGoProfile,
  readIstanbul,
  readJacocoCsv,
  readJacocoXml,
  readLcov,
} from "./coverage.ts";
import { readDartEvents } from "./dart-events.ts";
import { readGoEvents } from "./go.ts";
import { readJUnit } from "./junit.ts";
import type { Results } from "./results.ts";
import { parseXml, type XmlElement } from "./xml.ts";

const XML_READERS = new Map<string, (root: XmlElement) => Results>([
  ["testsuites", readJUnit],
  ["testsuite", readJUnit],
  ["report", readJacocoXml],
  ["coverage", readCobertura],
]);

/** The formats that are made of lines, each after what gives it away. */
const LINE_READERS: [sign: RegExp, read: (text: string) => Results][] = [
  [/^GROUP,PACKAGE,CLASS,.*LINE_MISSED,LINE_COVERED/, readJacocoCsv],
  [/^mode: (set|count|atomic)\s/, readGoProfile],
  [/^\{.*"Action":\s*"(start|run|pass|fail|skip|build-fail)"/m, readGoEvents],
  [/^\s*\{.*"(protocolVersion|testID)"\s*:/m, readDartEvents],
  [LCOV_RECORD, readLcov],
];

/** Tells the format from the content. Undefined for an unknown format; throws DamagedReport. */
export function readResults(content: string): Results | undefined {
  const text = content.trimStart();
  if (text.startsWith("<")) {
    const root = parseXml(text);
    return XML_READERS.get(root.name)?.(root);
  }
  const json = parseJson(text);
  if (isIstanbul(json)) return readIstanbul(json);
  return LINE_READERS.find(([sign]) => sign.test(text))?.[1](text);
}
