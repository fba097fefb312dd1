import { noTests, type TestResults } from "./results.ts";
import type { XmlElement } from "./xml.ts";

const NOT_RUN = /^(skipped|disabled|notrun|ignored|pending)$/i;

const problemIn = ({ children }: XmlElement): XmlElement | undefined =>
  children.find(({ name }) => name === "failure" || name === "error");

const describe = ({ attributes, text }: XmlElement): string => attributes.message || text;

/** Node's runner reports a file that holds no test as one passing test, named after the file. */
const isEmptyFile = ({ attributes }: XmlElement): boolean =>
  attributes.classname === "test" && /^(\/.*|\S+)\.[cm]?[jt]s$/.test(attributes.name ?? "");

function addCase(results: TestResults, element: XmlElement): void {
  const { classname, name = "", status = "" } = element.attributes;
  const problem = problemIn(element);
  const skip = element.children.find((child) => child.name === "skipped");
  if (skip?.attributes.type === "todo") results.skipped++;
  else if (problem || /^(fail|error)/i.test(status)) {
    const fullName =
      classname && classname !== name && classname !== "test" ? `${classname} ${name}` : name;
    results.failures.push({ name: fullName, message: problem ? describe(problem) : status });
  } else if (skip || NOT_RUN.test(status)) results.skipped++;
  else if (!isEmptyFile(element)) results.passed++;
}

function addSuite(results: TestResults, suite: XmlElement): void {
  const failuresBefore = results.failures.length;
  for (const child of suite.children) {
    if (child.name === "testcase") addCase(results, child);
    if (child.name === "testsuite" || child.name === "testsuites") addSuite(results, child);
  }
  // A suite that broke outside its tests, as in a set-up hook, may say so only in its own totals.
  const { name = "a suite", failures, errors } = suite.attributes;
  const problem = problemIn(suite);
  const hasFailed = problem || Number(failures) > 0 || Number(errors) > 0;
  if (hasFailed && results.failures.length === failuresBefore) {
    const message = problem ? describe(problem) : "the suite reports a failure";
    results.failures.push({ name, message });
  }
}

/** Counts test cases, never the totals that a report claims. An error counts as a failure. */
export function readJUnit(root: XmlElement): TestResults {
  const results = noTests();
  addSuite(results, root);
  return results;
}
