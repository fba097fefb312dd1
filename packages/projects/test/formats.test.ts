import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readResults } from "../src/test-reports/read.ts";
import { countOf, DamagedReport } from "../src/test-reports/results.ts";
import { junit, lcov } from "./support.ts";

const SEEDED = { seed: 7, numRuns: 60 };

function tally(text) {
  const { passed, failures, skipped } = readResults(text);
  return [passed, failures.length, skipped];
}

const linesOf = (text) =>
  readResults(text).files.map(({ path, lines }) => ({ path, ...countOf(lines) }));

describe("JUnit XML", () => {
  const BODIES = {
    passed: "",
    failure: "<failure/>",
    error: "<error>boom</error>",
    skipped: "<skipped/>",
  };

  test("counts cases at any depth, whatever their names and output say", () => {
    const testCase = fc.record({
      kind: fc.constantFrom(...Object.keys(BODIES)),
      name: fc.string(),
      nested: fc.boolean(),
    });
    const property = fc.property(fc.array(testCase), (cases) => {
      const xml = cases.map(({ kind, name, nested }) => {
        const escaped = name.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
        const noise =
          "<system-out><![CDATA[<testcase/><failure/>]]></system-out><!-- <testcase/> -->";
        const element = `<testcase name="${escaped}">${BODIES[kind]}${noise}</testcase>`;
        return nested ? junit(element) : element;
      });
      const count = (...kinds) => cases.filter(({ kind }) => kinds.includes(kind)).length;
      const text = `<?xml version="1.0"?>\n<testsuites tests="99">${xml.join("")}</testsuites>`;
      expect(tally(text)).toEqual([count("passed"), count("failure", "error"), count("skipped")]);
    });
    fc.assert(property, SEEDED);
  });

  test.each([
    [
      "a failure that only the suite's totals show",
      '<testsuite errors="1"><testcase name="a"/></testsuite>',
      [1, 1, 0],
    ],
    [
      "a flaky test that passed in the end",
      junit('<testcase name="a"><flakyFailure/></testcase>'),
      [1, 0, 0],
    ],
    ["a test that was not run", junit('<testcase name="a" status="notrun"/>'), [0, 0, 1]],
    [
      "a file without tests, as Node reports it",
      junit('<testcase name="/w/a.test.js" classname="test"/>'),
      [0, 0, 0],
    ],
  ])("reads %s", (_, xml, counts) => expect(tally(xml)).toEqual(counts));

  test("decodes messages, and expands no entity that the report declares", () => {
    const xml = `<!DOCTYPE t [<!ENTITY x "boom">]>${junit('<testcase name="a"><failure message="1 &lt; &#x32; &x;"/></testcase>')}`;
    expect(readResults(xml).failures).toEqual([{ name: "a", message: "1 < 2 &x;" }]);
  });
});

describe("Dart's events", () => {
  const started = (id) => ({ type: "testStart", test: { id, name: `t${id}` } });
  const ran = (id, more = {}) => [
    started(id),
    { type: "testDone", testID: id, result: "success", ...more },
  ];
  const run = (events, success = true) =>
    [{ protocolVersion: "0.1.1", type: "start" }, ...events.flat(), { type: "done", success }]
      .map((event) => JSON.stringify(event))
      .join("\n");

  test("leaves out hidden tests and Flutter's other output, and sees skips marked as success", () => {
    const events = run(
      [ran(1, { hidden: true }), ran(2), ran(3, { skipped: true }), ran(4, { result: "error" })],
      false,
    );
    const text = `Resolving dependencies...\n${events.replace("\n", '\n[{"event":"test.startedProcess"}]\n{oops\n')}`;
    expect(tally(text)).toEqual([1, 1, 1]);
  });

  test.each([
    [
      "an error after success",
      run([ran(1), { type: "error", testID: 1, error: "late" }]),
      [0, 1, 0],
    ],
    ["a test that never finished", run([ran(1), started(2)]), [1, 1, 0]],
    ["a run that failed as a whole", run([ran(1)], false), [1, 1, 0]],
    [
      "two runs with the same ids",
      `${run([ran(1, { result: "failure" })], false)}\n${run([ran(1)])}`,
      [1, 1, 0],
    ],
  ])("counts %s", (_, text, counts) => expect(tally(text)).toEqual(counts));
});

describe("coverage", () => {
  const each = (hits, write) => hits.map((hit, at) => write(at + 1, hit)).join("");
  const ran = (hits) => hits.filter(Boolean).length;
  const WRITERS = {
    lcov: (hits) =>
      `TN:\n${lcov("a/B.java", hits.join("")).replace("end_", "LF:999\nLH:999\nend_")}`,
    jacoco: (hits) =>
      `<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report name="r"><group name="g"><package name="a">
       <class name="a/B"><counter type="LINE" missed="0" covered="50"/></class><sourcefile name="B.java">
       ${each(hits, (nr, hit) => `<line nr="${nr}" mi="1" ci="${hit}"/>`)}
       <counter type="INSTRUCTION" missed="0" covered="500"/></sourcefile></package></group></report>`,
    csv: (hits) =>
      `GROUP,PACKAGE,CLASS,INSTRUCTION_MISSED,INSTRUCTION_COVERED,LINE_MISSED,LINE_COVERED\n"a, b",a,B,0,9,0,${ran(hits)}\ng,a,B.new Runnable() {...},0,9,${hits.length - ran(hits)},0\n`,
    cobertura: (hits) =>
      `<coverage line-rate="1"><packages><package><classes><class filename="a/B.java">
       <methods><method><lines><line number="900" hits="1"/></lines></method></methods>
       <lines>${each(hits, (nr, hit) => `<line number="${nr}" hits="${hit}"/>`)}</lines></class></classes></package></packages></coverage>`,
    istanbul: (hits) =>
      JSON.stringify({
        "a/B.java": {
          statementMap: { ...hits.map((_, at) => ({ start: { line: at + 1 } })) },
          s: { ...hits },
        },
      }),
    summary(hits) {
      const entry = { lines: { total: hits.length, covered: ran(hits) } };
      return JSON.stringify({ total: entry, "a/B.java": entry });
    },
  };

  test.each(Object.keys(WRITERS))("%s gives lines, and no other counter", (format) => {
    const property = fc.property(fc.array(fc.nat(3), { minLength: 1 }), (hits) => {
      const path = format === "csv" ? "a/B" : "a/B.java";
      expect(linesOf(WRITERS[format](hits))).toEqual([
        { path, covered: ran(hits), total: hits.length },
      ]);
    });
    fc.assert(property, SEEDED);
  });

  test("a report that is cut short or altered is read or refused, and never crashes the reader", () => {
    const whole = fc.constantFrom(
      ...Object.values(WRITERS).map((write) => write([1, 0, 2])),
      junit("<testcase/>"),
    );
    const property = fc.property(
      whole,
      fc.nat(400),
      fc.nat(400),
      fc.string(),
      (text, from, length, noise) => {
        let counts = [];
        try {
          const results = readResults(text.slice(0, from) + noise + text.slice(from + length));
          counts = results?.files?.map(({ lines }) => countOf(lines)) ?? [];
        } catch (error) {
          expect(error).toBeInstanceOf(DamagedReport);
        }
        for (const { covered, total } of counts) expect(covered).toBeLessThanOrEqual(total);
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 500 });
  });
});

test.each([
  '<testsuite><testcase name="a"/>',
  "SF:a.js\nDA:1,1\n",
  "SF:a.js\nLF:1\nLH:2\nend_of_record",
  '{"protocolVersion":"0.1.1","type":"start"}\n{"type":"testDone","testID":1,"result":"success"}',
])("refuses the damaged report %j", (text) =>
  expect(() => readResults(text)).toThrow(DamagedReport),
);
