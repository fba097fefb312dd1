formatVersion: 1
id: mcp-round-trip
description: A tool of a local MCP server is offered, is called with its arguments whole, and its result reaches the model
agents: [dhelix-tui]
fixture: ./start
turns:
  - name: call the server's tool
    prompt: Use the stamp tool of the MCP server "depot" on the parcel "서울-7", and tell me the stamp.
    steps:
      - call: { name: mcp__depot__stamp, arguments: { parcel: 서울-7 } }
      - recall: 'STAMP-[0-9a-f]{8}'
    checks:
      - { type: tool_offered, tool: mcp__depot__stamp, request: some }
      - { type: file_contains, name: the server got the call, path: stamped.log, substring: 서울-7 }
      - { type: request_contains, name: its result reached the model, part: tool_result, all: [STAMP-5c16df8c] }
      - { type: screen_contains, all: [STAMP-5c16df8c] }
