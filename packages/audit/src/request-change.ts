/** The request in which a bug showed, beside the one before it. */
import { contentOf, type Item } from "@dhelix-e2e/fixtures";
import type { RecordedExchange } from "@dhelix-e2e/fixtures/gateway";
import { clip, type Problem } from "@dhelix-e2e/reports";

const MAX_LINES = 6;
const MAX_WIDTH = 150;

const lineOf = (item: Item): string => `${item.kind}: ${JSON.stringify(contentOf(item))}`;

/** A rule names its request. Any other problem is about the last one of its turn, of its case, or of all. */
function failingRequest(problem: Problem, all: readonly RecordedExchange[]): number {
  const { finding, session } = problem;
  if (finding) {
    return all.findIndex((one) => one.turn === finding.turn && one.index === finding.exchange);
  }
  const turn = problem.turn ?? session.turns.findLastIndex(({ name }) => name === problem.case);
  return all.findLastIndex((one) => turn < 0 || one.turn <= turn);
}

function marked(sign: string, lines: readonly string[], others: ReadonlySet<string>): string[] {
  const own = lines.filter((line) => !others.has(line));
  const shown = own.slice(-MAX_LINES).map((line) => `${sign} ${clip(line, MAX_WIDTH)}`);
  return own.length > MAX_LINES ? [`${sign} (${own.length - MAX_LINES} more)`, ...shown] : shown;
}

/** What the request lost and what it gained, as a diff. Empty if the session has no two requests. */
export function requestChange(problem: Problem, main: readonly RecordedExchange[]): string {
  const at = failingRequest(problem, main);
  const [earlier, later] = [main[at - 1], main[at]];
  if (!earlier || !later) return "";
  const [before = [], after = []] = [earlier, later].map(({ request }) =>
    request.items.map(lineOf),
  );
  const place = ({ turn, index, request }: RecordedExchange): string =>
    `turn ${turn}, exchange ${index} (${request.items.length} items)`;
  return [
    `--- ${place(earlier)}`,
    `+++ ${place(later)}`,
    ...marked("-", before, new Set(after)),
    ...marked("+", after, new Set(before)),
  ].join("\n");
}
