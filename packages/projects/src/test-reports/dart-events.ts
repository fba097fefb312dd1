import { asObject, asString, isObject, type JsonObject, parseJson } from "@dhelix-e2e/base";
import { DamagedReport, noTests, type TestResults } from "./results.ts";

interface DartTest {
  name: string;
  done?: JsonObject;
  error?: string;
}

/** One list for each run of the test runner, since ids start again. */
function runsIn(text: string): JsonObject[][] {
  // Flutter prints plain lines and JSON arrays among the events.
  const events = text.split("\n").map(parseJson).filter(isObject);
  const runs: JsonObject[][] = [];
  for (const event of events.filter(({ type }) => typeof type === "string")) {
    if (event.type === "start" || runs.length === 0) runs.push([]);
    runs.at(-1)?.push(event);
  }
  return runs;
}

function testsOf(events: readonly JsonObject[]): DartTest[] {
  const tests = new Map<unknown, DartTest>();
  const testWith = (id: unknown): DartTest => tests.get(id) ?? { name: `test ${id}` };
  for (const event of events) {
    const { type, test, testID: id } = event;
    if (type === "testStart") tests.set(asObject(test).id, { name: asString(asObject(test).name) });
    if (type === "testDone") tests.set(id, { ...testWith(id), done: event });
    // An error may arrive after its test was reported as a success.
    if (type === "error") tests.set(id, { error: asString(event.error), ...testWith(id) });
  }
  return [...tests.values()];
}

/** Reads the output of `dart test --reporter json` and `flutter test --machine`. */
export function readDartEvents(text: string): TestResults {
  const results = noTests();
  for (const events of runsIn(text)) {
    const end = events.findLast(({ type }) => type === "done");
    if (!end) throw new DamagedReport("its events stop before the run is done");
    for (const { name, done, error } of testsOf(events)) {
      if (done?.result !== "success" || error !== undefined) {
        const message = error ?? (done ? "it failed" : "it never finished");
        results.failures.push({ name, message });
      } else if (done.hidden !== true) results[done.skipped === true ? "skipped" : "passed"]++;
    }
    const ranAny = results.passed + results.skipped > 0;
    if (end.success !== true && ranAny && results.failures.length === 0) {
      results.failures.push({ name: "the run", message: "the runner did not report success" });
    }
  }
  return results;
}
