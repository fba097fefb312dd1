/** Checks of what an agent did with its features. */
import { canonicalJson } from "@dhelix-e2e/base";
import { nonEmptyText } from "@dhelix-e2e/base/input";
import * as z from "zod";
import { defineCheck, excerpt, failed, passed } from "../kit/check.ts";
import { judgeRequests, requestFields } from "./requests.ts";

export const permissionAsked = defineCheck({
  type: "permission_asked",
  description: "The agent asked the user for permission.",
  fields: {
    asked: z.boolean().optional().describe("With `false`, it must not have asked."),
    about: nonEmptyText
      .optional()
      .describe("Only a question that holds this text counts, in the agent's own wording."),
  },
  run({ asked = true, about = "" }, { scope }) {
    const question = scope
      .flatMap(({ userActions = [] }) => userActions)
      .filter(({ action }) => action === "allow" || action === "deny")
      .find(({ detail }) => detail.includes(about));
    const found = question
      ? `the agent asked permission for ${excerpt(question.detail)}`
      : `the agent asked no permission${about && ` that names ${excerpt(about)}`}`;
    return (question !== undefined) === asked ? passed(found) : failed(found);
  },
});

export const mcpCalled = defineCheck({
  type: "mcp_called",
  description: "The suite's MCP server got a call.",
  fields: {
    tool: z.string().min(1).describe("The tool's name on the server."),
    arguments: z
      .record(z.string(), z.unknown())
      .optional()
      .describe("Only a call with exactly these arguments counts."),
    times: z
      .int()
      .nonnegative()
      .optional()
      .describe("How many such calls there must be. The default is 1."),
  },
  run({ tool, arguments: wanted, times = 1 }, { scope }) {
    const calls = scope.flatMap(({ mcpCalls = [] }) => mcpCalls).filter((one) => one.tool === tool);
    const given = calls.map((call) => canonicalJson(call.arguments));
    const matching = given.filter((one) => !wanted || one === canonicalJson(wanted));
    const found = `the server got ${matching.length} ${matching.length === 1 ? "call" : "calls"} of ${tool}${wanted ? " with those arguments" : ""}`;
    if (matching.length === times) return passed(found);
    const other = given.find((one) => !matching.includes(one));
    return failed(`${found}; expected ${times}${other ? `. It got ${excerpt(other)}` : ""}`);
  },
});

export const imageSent = defineCheck({
  type: "image_sent",
  description: "The request holds an image.",
  fields: {
    ...requestFields,
    sent: z.boolean().optional().describe("With `false`, it must hold none."),
    mimeType: nonEmptyText.optional().describe("Only an image of this type counts."),
  },
  run({ sent = true, mimeType, ...choice }, context) {
    return judgeRequests(context, choice, ({ request }) => {
      const types = request.items.flatMap((item) =>
        item.kind === "attachment" ? (item.imageType ?? []) : [],
      );
      const isSent = types.some((type) => type === (mimeType ?? type));
      const found = types.length > 0 ? `holds ${types.join(", ")}` : "holds no image";
      return isSent === sent ? passed(found) : failed(found);
    });
  },
});
