id: mcp
provider: {}
features:
  mcp:
    name: docs
    tools:
      - name: find
        description: Finds a page.
        inputSchema: { type: object, properties: { query: { type: string } }, required: [query] }
        result: Page medlar-2210
      - { name: broken, result: { text: No index., isError: true } }
turns:
  - prompt: Look it up.
    steps:
      - mcp: { tool: find, arguments: { query: fruit } }
      - mcp: { tool: broken }
      - say: Found.
    checks:
      - { type: mcp_called, tool: find, arguments: { query: fruit } }
      - { type: tool_result, call: 0, all: [medlar-2210] }
      - { type: tool_result, call: 1, all: [No index.] }
