export const code = (value: unknown): string =>
  `\`${typeof value === "string" && value !== "" ? value : JSON.stringify(value)}\``;

export const codes = (values: readonly unknown[]): string => values.map(code).join(", ");

/** Outside backticks, a renderer would take `<name>` for a tag and `*` for emphasis. */
export const prose = (text: string): string =>
  text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));

export const anchorOf = (title: string): string => title.toLowerCase().replaceAll(" ", "-");

export function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

/** Joins the parts that are there as paragraphs. */
export const blocks = (...parts): string => parts.flat(2).filter(Boolean).join("\n\n");

const NOTE = "<!-- Generated from the code by `npm run docs`. Do not edit. -->";

export const page = (title: string, ...parts): string =>
  `${blocks(NOTE, `# ${title}`, ...parts)}\n`;
