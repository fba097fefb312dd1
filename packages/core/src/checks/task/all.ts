import type { Check } from "../kit/check.ts";
import { citedFilesExist } from "./cited-files-exist.ts";
import { documentHeadings } from "./document-headings.ts";
import { replyGiven } from "./reply-given.ts";
import { repositoryCloned, sourcesRead } from "./repository.ts";

/** Checks of one-turn tasks. */
export const TASK_CHECKS: readonly Check[] = [
  replyGiven,
  repositoryCloned,
  sourcesRead,
  documentHeadings,
  citedFilesExist,
];
