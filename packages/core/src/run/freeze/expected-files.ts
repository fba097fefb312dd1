/**
 * The files as an agent with sound tools would have them while it plays a log's script. Checks come from here, and so
 * from what the model asked for. What the log says came of it may be the bug, and is never expected.
 */
import type { CheckSpec } from "../../domain/check-result.ts";
import type { Excerpt, Replacement } from "../../domain/logged-session.ts";

interface ExpectedFile {
  text: string;
  /** No program that might have changed it has run since it was written or seen to be so. */
  isCertain: boolean;
}

const comparable = (text: string): string => text.replaceAll("\r\n", "\n").trimEnd();

/** The whole lines in which `part` stands. */
function linesAround(text: string, part: string): string {
  const at = text.indexOf(part);
  const end = text.indexOf("\n", at + part.length - 1);
  return text.slice(text.lastIndexOf("\n", at) + 1, end < 0 ? undefined : end);
}

export class ExpectedFiles {
  private readonly files = new Map<string, ExpectedFile>();
  /** The files that were changed since the last checks, with the texts that edits put in. */
  private readonly unchecked = new Map<string, string[]>();

  constructor(starting: ReadonlyMap<string, string>) {
    for (const [path, text] of starting) this.files.set(path, { text, isCertain: true });
  }

  textOf(path: string): string | undefined {
    return this.files.get(path)?.text;
  }

  isCertain(path: string): boolean {
    return this.files.get(path)?.isCertain === true;
  }

  isUnchecked(path?: string): boolean {
    return path === undefined ? this.unchecked.size > 0 : this.unchecked.has(path);
  }

  write(path: string, text: string): void {
    this.files.set(path, { text, isCertain: true });
    this.unchecked.set(path, []);
  }

  edit(path: string, text: string, edits: readonly Replacement[]): void {
    this.files.set(path, { text, isCertain: this.isCertain(path) });
    const added = edits.map((edit) => edit.new);
    this.unchecked.set(path, [...(this.unchecked.get(path) ?? []), ...added]);
  }

  /** Whether the file is as the log shows it. */
  confirm(path: string, { firstLine, text, isWhole }: Excerpt): boolean {
    const file = this.files.get(path);
    if (!file) return false;
    if (!isWhole) {
      const rest = file.text.split("\n").slice(firstLine - 1);
      return comparable(rest.join("\n")).startsWith(comparable(text));
    }
    const isSame = comparable(file.text) === comparable(text);
    file.isCertain ||= isSame;
    return isSame;
  }

  /** A command has changed the file, to we know not what. */
  forget(path: string): void {
    for (const known of this.files.keys()) {
      if (known === path || known.startsWith(`${path}/`)) this.files.delete(known);
    }
  }

  /** A program has run that may have changed any file. */
  doubtAll(): void {
    for (const file of this.files.values()) file.isCertain = false;
  }

  /** The checks of all that has changed since the last call. */
  takeChecks(): CheckSpec[] {
    const checks = [...this.unchecked].flatMap(([path, added]): CheckSpec[] => {
      const { text = "", isCertain } = this.files.get(path) ?? {};
      if (isCertain) return [{ type: "file_equals", path, content: text }];
      return added
        .filter((part) => part.trim() !== "" && text.includes(part))
        .map((part) => ({ type: "file_contains", path, substring: linesAround(text, part) }));
    });
    this.unchecked.clear();
    return checks;
  }
}
