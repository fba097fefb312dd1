import { workspacePath } from "@dhelix-e2e/base/input/fields";
import * as z from "zod";
import { longText, writtenOut } from "../../domain/long-text.ts";
import { defineCheck, excerpt, failed, notApplicable, passed } from "../kit/check.ts";

const BYTES_BEFORE = 20;
const BYTES_SHOWN = 80;

export const fileEquals = defineCheck({
  type: "file_equals",
  fields: { path: workspacePath, content: longText, unlessRefused: z.boolean().optional() },
  run({ path, content, unlessRefused }, { files, scope }) {
    const wanted = Buffer.from(writtenOut(content));
    const found = files.readBytes(path);
    if (found === undefined) return failed(`expected ${path}, but there is no such file`);
    if (found.equals(wanted)) return passed(`${path} holds exactly the ${wanted.length} bytes`);
    const refused = scope.flatMap(({ toolUses }) => toolUses).find(({ result }) => result?.failed);
    if (unlessRefused && refused?.result) {
      return notApplicable(
        `${refused.name} refused, and said so: ${excerpt(refused.result.text, 120)}`,
      );
    }

    let same = 0;
    while (same < found.length && found[same] === wanted[same]) same++;
    const start = Math.max(0, same - BYTES_BEFORE);
    const around = (bytes: Buffer): string =>
      `${start > 0 ? "…" : ""}${excerpt(bytes.toString("utf8", start, start + BYTES_SHOWN))}`;
    return failed(
      `${path} differs from byte ${same}: expected ${around(wanted)} (${wanted.length} bytes), found ${around(found)} (${found.length} bytes)`,
    );
  },
});
