/** Brings a file's data up to date by changing only what differs, so that its comments and its order stay. */

import { isDeepStrictEqual } from "node:util";
import { isObject } from "@dhelix-e2e/base";
import * as json from "comment-json";
import { isSeq, parseAllDocuments } from "yaml";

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

export function updateYaml(text: string, wanted: object): string {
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

export function updateJson(text: string, wanted: object): string {
  const root = json.parse(text);
  const at = <T>(path: Path): T =>
    path.reduce((value: unknown, key) => Reflect.get(Object(value), key), root) as T;
  const editor: Editor = {
    set: (path, value) => Reflect.set(at<object>(path.slice(0, -1)), path.at(-1) ?? "", value),
    append: (path, value) => at<unknown[]>(path).push(value),
    remove: (path, index) => at<unknown[]>(path).splice(index, 1),
  };
  update(editor, [], JSON.parse(JSON.stringify(root)), wanted);
  return `${json.stringify(root, null, 2)}\n`;
}
