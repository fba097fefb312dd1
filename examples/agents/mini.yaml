# mini-swe-agent, tested at 2.4.6. It needs mini on PATH: pipx install mini-swe-agent
formatVersion: 1
id: mini
command: [mini, -m, "openai/{model}", -y, --exit-immediately, -t, "{prompt}"]
instructionFile: AGENTS.md
keepsHistory: false # each turn is a task of its own
reply: model # it also prints the prompt and every command's output
endTurn: { run: echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT }
env:
  OPENAI_API_BASE: "{gateway}/v1"
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
  MSWEA_CONFIGURED: "true"
  MSWEA_COST_TRACKING: ignore_errors
version: [mini, --help] # it has no --version, but greets with its version
