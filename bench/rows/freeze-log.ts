import { Desk, inTurn, type Row, ratio, spread, timed } from "../measure.ts";

const FILES = 1000;
const TURNS = 100;
const LINES_IN_A_FILE = 200;
/** Most of a real log is what commands printed. */
const PRINTED = "a line of a test's output\n".repeat(20_000);
const PARSE_ONLY = `for (const line of fs.readFileSync("log.jsonl", "utf8").split("\\n")) JSON.parse(line);`;

/** A log as dhelix writes it. Each turn reads ten files, edits one and runs a command. */
function largeLog(): string {
  const records: object[] = [];
  const call = (name: string, args: object, content: string): void => {
    const id = `call_${records.length}`;
    const toolCalls = [{ id, name, arguments: JSON.stringify(args) }];
    records.push({ role: "assistant", content: "", toolCalls });
    records.push({ role: "tool", content, toolCallId: id });
  };
  for (let turn = 0; turn < TURNS; turn++) {
    records.push({ role: "user", content: `Do task ${turn}.` });
    for (let file = turn; file < FILES; file += TURNS) {
      const line = (_: unknown, at: number): string => `${at + 1} | const v${at} = f(${file});`;
      const text = Array.from({ length: LINES_IN_A_FILE }, line).join("\n");
      call("file_read", { path: `src/${file}.js` }, text);
    }
    const edit = { path: `src/${turn}.js`, old_string: "v199 =", new_string: "last =" };
    call("file_edit", edit, "Successfully edited");
    call("bash_exec", { command: "npm test" }, PRINTED);
    records.push({ role: "assistant", content: "Done." });
  }
  return records.map((record) => JSON.stringify({ ...record, timestamp: "" })).join("\n");
}

export async function freezingLog(): Promise<Row[]> {
  const desk = new Desk();
  const log = largeLog();
  desk.write("log.jsonl", log);
  let made = 0;
  const { ours, parse } = await inTurn(3, {
    ours: () => timed(() => desk.cli(`freeze --log log.jsonl --out suite-${made++}`)),
    parse: () => timed(() => desk.node(["-e", PARSE_ONLY])),
  });
  return [
    {
      work: `\`freeze --log\`: ${Math.round(log.length / 2 ** 20)} MiB, ${TURNS} turns, ${FILES} files`,
      ours: spread(ours, "ms"),
      baseline: `parsing its JSON: ${spread(parse, "ms")}`,
      result: `${ratio(ours, parse)}x`,
    },
  ];
}
