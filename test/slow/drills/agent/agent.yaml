id: switchable
command: [node, "{dir}/agent.mjs", "{prompt}"]
protocol: dhelix-json
wire: chat_completion
instructionFile: AGENTS.md
tools:
  view_text: { kind: read, path: path }
  save_text: { kind: write, path: path, content: content }
  swap_text: { kind: edit, path: path, old: old, new: new }
  find_text: { kind: search, pattern: pattern, path: path }
  run_line: { kind: run, command: command }
userCan: [kill]
