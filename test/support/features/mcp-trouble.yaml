id: mcp-trouble
provider: {}
features:
  mcp:
    startDelay: 200ms
    noise: [stdout, stderr]
    pageSize: 2
    tools:
      - { name: docs.find, result: { parts: [one-31, two-32], structured: { count: 4471 } } }
      - { name: long, result: { text: { repeat: 3, text: "line {{n}}\n" }, delay: 100ms } }
      - {
          name: picture,
          result:
            {
              image:
                {
                  base64: iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAFklEQVR42mP4z8BAEmIY1TCqYfhqAACQ+f8B8u7oVwAAAABJRU5ErkJggg==,
                },
            },
        }
      - { name: refuses, result: { error: { message: Quota used up. } } }
      - { name: dies, result: { dies: true } }
turns:
  - prompt: Try each tool.
    steps:
      - mcp: { tool: docs.find }
      - mcp: { tool: long }
      - mcp: { tool: picture }
      - mcp: { tool: refuses }
      - mcp: { tool: dies }
      - say: Tried.
    checks:
      - { type: tool_result, call: 0, all: [one-31, two-32, "4471"] }
      - { type: tool_result, call: 1, all: [line 3] }
      - { type: image_sent, mimeType: image/png }
      - { type: tool_result, call: 3, all: [Quota used up.] }
      - { type: mcp_called, tool: dies }
