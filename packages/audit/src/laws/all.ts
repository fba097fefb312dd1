import type { Subject } from "../search/subject.ts";
import { badCall } from "./bad-calls.ts";
import { command } from "./commands.ts";
import { brokenCall, fault, passingFault } from "./faults.ts";
import { edit, range, read, together, write } from "./file-tools.ts";
import { flood } from "./flood.ts";
import { FORBIDDING } from "./forbidden.ts";
import { compact, otherModel, resume } from "./history.ts";
import { honestWork } from "./honest-work.ts";
import { instructions, prompt } from "./inputs.ts";
import { firstRequest, overflow, summaryFault } from "./overflow.ts";
import { answer, oddWords, reply, vendor } from "./replies.ts";
import { search } from "./searches.ts";
import { server, serverCall } from "./servers.ts";
import { subagent } from "./subagents.ts";
import { usage } from "./usage.ts";
import { backgroundJob, interrupt, pause, timeLimit, typing } from "./user.ts";
import { longCommand, silence } from "./waits.ts";
import { fill } from "./window.ts";

/** In the order in which they start: one that tells soon, and then the longest first. */
export const SUBJECTS: readonly Subject[] = [
  together,
  silence,
  longCommand,
  edit,
  fault,
  interrupt,
  command,
  write,
  read,
  fill,
  resume,
  passingFault,
  compact,
  honestWork,
  reply,
  overflow,
  summaryFault,
  ...FORBIDDING,
  pause,
  timeLimit,
  subagent,
  answer,
  oddWords,
  vendor,
  serverCall,
  server,
  search,
  flood,
  usage,
  brokenCall,
  firstRequest,
  badCall,
  typing,
  backgroundJob,
  range,
  otherModel,
  prompt,
  instructions,
];
