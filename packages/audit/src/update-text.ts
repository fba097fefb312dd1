/** Brings a file's data up to date by changing only what differs, so that its comments and its order stay. */

import { existsSync, realpathSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { InputError, isObject, messageOf, valueAt, writeAtomically } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import * as json from "comment-json";
import { isSeq, parseAllDocuments, stringify } from "yaml";

type Path = readonly (string | number)[];

/** A parsed file that remembers its comments. */
interface Editor {
  set(path: Path, value: unknown): void;
  append(list: Path, value: unknown): void;
  remove(list: Path, index: number): void;
}

/** An item is still the same one after it has gained a field. */
function isSameItem(old: unknown, wanted: unknown): boolean {
  if (!isObject(old) || !isObject(wanted)) return old === wanted;
  return Object.keys(old).every((key) => old[key] === wanted[key]);
}

function updateList(editor: Editor, path: Path, old: unknown[], wanted: unknown[]): void {
  const added = [...wanted];
  for (const [index, item] of [...old.entries()].reverse()) {
    const at = added.findIndex((other) => isSameItem(item, other));
    if (at < 0) editor.remove(path, index);
    else update(editor, [...path, index], item, added.splice(at, 1)[0]);
  }
  for (const item of added) editor.append(path, item);
}

function update(editor: Editor, path: Path, old: unknown, wanted: unknown): void {
  if (isDeepStrictEqual(old, wanted)) return;
  if (Array.isArray(old) && Array.isArray(wanted)) updateList(editor, path, old, wanted);
  else if (isObject(old) && isObject(wanted)) {
    for (const key of Object.keys(wanted)) update(editor, [...path, key], old[key], wanted[key]);
  } else editor.set(path, wanted);
}

function updateYaml(text: string, wanted: object): string {
  const [document] = parseAllDocuments(text, { merge: true });
  if (!document) throw new Error("it holds no document");
  const editor: Editor = {
    set: (path, value) => document.setIn(path, value),
    append(path, value) {
      const list = document.getIn(path);
      // `[]` would otherwise grow on one line.
      if (isSeq(list) && list.items.length === 0) list.flow = false;
      document.addIn(path, value);
    },
    remove: (path, index) => document.deleteIn([...path, index]),
  };
  update(editor, [], document.toJS(), wanted);
  return document.toString({ lineWidth: 0 });
}

function updateJson(text: string, wanted: object): string {
  const root = json.parse(text);
  const at = <T>(path: Path): T => valueAt(root, path) as T;
  const editor: Editor = {
    set: (path, value) => Reflect.set(at<object>(path.slice(0, -1)), path.at(-1) ?? "", value),
    append: (path, value) => at<unknown[]>(path).push(value),
    remove: (path, index) => at<unknown[]>(path).splice(index, 1),
  };
  update(editor, [], JSON.parse(JSON.stringify(root)), wanted);
  return `${json.stringify(root, null, 2)}\n`;
}

function textFor(path: string, wanted: object, isYaml: boolean): string {
  if (existsSync(path)) return (isYaml ? updateYaml : updateJson)(readTextFile(path), wanted);
  return isYaml ? stringify(wanted) : `${JSON.stringify(wanted, null, 2)}\n`;
}

/** Throws InputError, with `fix` as its remedy. */
export function updateFile(path: string, wanted: object, isYaml: boolean, fix: string): void {
  try {
    writeAtomically(existsSync(path) ? realpathSync(path) : path, textFor(path, wanted, isYaml));
  } catch (error) {
    throw new InputError(`${path} cannot be written: ${messageOf(error)}`, fix);
  }
}
