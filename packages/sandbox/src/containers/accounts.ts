import { ID_COUNT, type Ids } from "../host/owner.ts";

export interface Account extends Ids {
  groups: number[];
  name?: string;
  home?: string;
}

/** The task names a user or a folder that its image cannot give. */
export class UnusableImage extends Error {}

const rowsOf = (table: string): string[][] => table.split("\n").map((line) => line.split(":"));
const isId = (text: string | undefined): text is string =>
  /^\d+$/.test(text ?? "") && Number(text) < ID_COUNT;

/** Reads `user` as Docker does: a name or an id, and perhaps a group after a colon. Throws UnusableImage. */
export function accountOf(user: string, passwd: string, group: string): Account {
  const [given, givenGroup] = user.split(":");
  const wanted = given || "0";
  const rows = rowsOf(passwd);
  const row = rows.find(([name]) => name === wanted) ?? rows.find(([, , id]) => id === wanted);
  const [name, , uid = wanted === "root" ? "0" : wanted, ownGid = "0", , home] = row ?? [];
  const groups = rowsOf(group);
  const gid = givenGroup ? (groups.find(([one]) => one === givenGroup)?.[2] ?? givenGroup) : ownGid;
  if (!isId(uid) || !isId(gid)) {
    throw new UnusableImage(`The container has no user "${user}" with ids below ${ID_COUNT}.`);
  }
  const joined = groups.filter(([, , , members]) => name && members?.split(",").includes(name));
  const others = givenGroup ? [] : joined.map(([, , id]) => id).filter(isId);
  return {
    uid: Number(uid),
    gid: Number(gid),
    groups: others.map(Number),
    name,
    home: home || (uid === "0" ? "/root" : undefined),
  };
}
