import { posix } from "node:path";
import * as z from "zod";
import { readsOf } from "../../domain/reads.ts";
import { defineCheck, failed, passed } from "../kit/check.ts";
import { cloneFields, inspectClone, isSourceFile } from "./clone.ts";

export const repositoryCloned = defineCheck({
  type: "repository_cloned",
  fields: cloneFields,
  async run(spec, context) {
    const { head, files } = await inspectClone(spec, context);
    if (head === undefined) return failed(`${spec.clone} is not a git repository with a commit`);
    if (head !== spec.revision) {
      return failed(`expected ${spec.clone} at ${spec.revision}, found ${head}`);
    }
    if (!files.some((file) => context.files.exists(posix.join(spec.clone, file)))) {
      return failed(`no file of ${head} is checked out in ${spec.clone}`);
    }
    const answered = context.scope.flatMap((turn) => turn.toolUses).filter(({ result }) => result);
    const actions = answered.flatMap((use) => use.actions);
    const ranGit = actions.some(({ command = "" }) => /\bgit\b.*\b(clone|fetch)\b/s.test(command));
    return ranGit
      ? passed(`${spec.clone} was cloned, and is at ${head}`)
      : failed("no tool call ran git clone or git fetch");
  },
});

export const sourcesRead = defineCheck({
  type: "sources_read",
  fields: { ...cloneFields, min: z.int().positive() },
  async run(spec, context) {
    const { files } = await inspectClone(spec, context);
    const wasRead = (file: string): boolean => {
      const path = posix.join(spec.clone, file);
      const versions = [context.files.readText(path) ?? ""];
      return context.scope.some((turn) => readsOf(turn, path, versions).length > 0);
    };
    const read = files.filter(isSourceFile).filter(wasRead);
    const message = `${read.length} source files of the repository were read; ${spec.min} are needed`;
    return (read.length >= spec.min ? passed : failed)(message, { files: read });
  },
});
