import { defineCheck, failed, passed } from "../kit/check.ts";

export const replyGiven = defineCheck({
  type: "reply_given",
  fields: {},
  run(_spec, { scope }) {
    const length = scope.at(-1)?.reply.trim().length ?? 0;
    return length > 0
      ? passed(`the reply has ${length} characters`)
      : failed("the agent's reply is empty");
  },
});
