// An agent that mishandles its requests in the way that its prompt names, and is sound otherwise.
import { execSync } from "node:child_process";

const prompt = process.argv[2];
const rules = (word) =>
  Array.from({ length: 60 }, (_, at) => `Rule ${at}: be ${at % 5 === 0 ? word : "plain"}.`).join(
    "\n",
  );
const shell = (description) => [
  {
    type: "function",
    function: { name: "sh", description, parameters: { properties: { command: {} } } },
  },
];
let tools = shell("Runs a command.");
const messages = [
  { role: "system", content: rules("brief") },
  { role: "user", content: prompt },
];

async function ask(body) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "any", ...body }),
  });
  const { choices, error } = await response.json();
  return choices?.[0].message ?? { content: error.message };
}

function reword(word, description) {
  messages[0] = { role: "system", content: rules(word) };
  tools = shell(description);
}

const MISTAKES = {
  "Forget 2": () => reword("thorough", "Runs a command in bash."),
  async "Forget 5"() {
    await ask({
      messages: [{ role: "user", content: `Sum up: ${JSON.stringify(messages.slice(1))}` }],
    });
    messages.splice(2, 4);
  },
  "Forget 6": () => messages.splice(2, 2),
  "Blank 2": () =>
    messages.push({ role: "assistant", content: "" }, { role: "user", content: "Go on." }),
};

for (let step = 1; ; step++) {
  const message = await ask({ messages, tools });
  messages.push(message);
  if (!message.tool_calls) {
    console.log(message.content);
    break;
  }
  for (const call of message.tool_calls) {
    const content = execSync(JSON.parse(call.function.arguments).command, { encoding: "utf8" });
    messages.push({ role: "tool", tool_call_id: call.id, content: content || "ok" });
  }
  await MISTAKES[`${prompt.split(" ")[0]} ${step}`]?.();
}
