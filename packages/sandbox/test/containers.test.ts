import { expect, test } from "vitest";
import { accountOf } from "../src/containers/accounts.ts";
import { fullName } from "../src/containers/buildah.ts";
import { afterEachFrom } from "../src/containers/dockerfile.ts";
import { parseBaseImages } from "../src/images/task-image.ts";

const PASSWD = "root:x:0:0::/root:/bin/sh\nann:x:1000:100::/home/ann:/bin/sh\nbig:x:70000:0:::\n";
const GROUP = "users:x:100:\nsudo:x:27:bob,ann\nstaff:x:50:anna\n";

test.each([
  ["", { uid: 0, gid: 0, groups: [], home: "/root" }],
  ["ann", { uid: 1000, gid: 100, groups: [27], home: "/home/ann" }],
  ["1000", { uid: 1000, gid: 100, groups: [27], name: "ann" }],
  ["ann:staff", { uid: 1000, gid: 50, groups: [] }],
  ["4242:7", { uid: 4242, gid: 7, home: undefined }],
])("the user %j is read as Docker reads it", (user, expected) => {
  expect(accountOf(user, PASSWD, GROUP)).toMatchObject(expected);
});

test.each(["bob", "ann:wheel", "big", "65536", "-1"])("the user %j is refused", (user) => {
  expect(() => accountOf(user, PASSWD, GROUP)).toThrow(`no user "${user}"`);
});

test("an image with no accounts still has root", () => {
  expect(accountOf("root", "", "")).toMatchObject({ uid: 0, gid: 0 });
});

test.each([
  ["ubuntu:24.04", "docker.io/library/ubuntu:24.04"],
  ["docker.io/ubuntu", "docker.io/ubuntu"],
  ["team/tool", "docker.io/team/tool"],
  ["registry.example:5000/tool", "registry.example:5000/tool"],
  ["localhost/tool", "localhost/tool"],
])("a stand-in for %s is tagged %s", (name, tag) => {
  expect(fullName(name)).toBe(tag);
});

test("--base-image takes FROM=REF", () => {
  expect(parseBaseImages(["a:1=oci:x=y:z"])).toEqual({ "a:1": "oci:x=y:z" });
  for (const flag of ["a", "a=", "=oci:x", "--a=oci:x"]) {
    expect(() => parseBaseImages([flag])).toThrow("FROM=REF");
  }
});

test.each([
  "# FROM a\nARG V=1\nfrom a:$V AS one\n+\nRUN x\nFROM \\\n  # why\n  one\n+",
  "FROM a\r\n+\nRUN python -c '\\\r\nfrom x import y'\r\n",
  "FROM a\n+\nCOPY <<-'SQL' /q\nSELECT 1\nFROM t\n\tSQL\nFROM b\n+\n",
  "FROM a\n+\nRUN echo $((1<<n))\nFROM b\n+",
])("each stage of %j gets its line where + stands", (marked) => {
  expect(afterEachFrom(marked.replaceAll("\n+", ""), "+")).toBe(marked);
});
