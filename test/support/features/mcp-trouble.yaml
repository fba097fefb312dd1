id: mcp-trouble
provider: {}
features:
  mcp:
    startDelay: 200ms
    noise: [stdout]
    pageSize: 2
    tools:
      - { name: docs.find, result: { parts: [one-31, { repeat: 2, text: "line {{n}}\n" }] } }
      - { name: count, result: { structured: { count: 4471 }, delay: 100ms } }
      - { name: refuses, result: { error: { message: Quota used up. } } }
      - { name: dies, result: { dies: true } }
turns:
  - prompt: Try each tool.
    steps:
      - mcp: { tool: docs.find }
      - mcp: { tool: count }
      - mcp: { tool: refuses }
      - mcp: { tool: dies }
      - say: Tried.
    checks:
      - { type: tool_result, call: 0, all: [one-31, line 2] }
      - { type: tool_result, call: 1, all: ["4471"] }
      - { type: tool_result, call: 2, all: [Quota used up.] }
      - { type: mcp_called, tool: dies }
