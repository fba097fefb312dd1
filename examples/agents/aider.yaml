# aider, tested at 0.86.2. It needs aider on PATH: pipx install aider-chat
formatVersion: 1
id: aider
command: [aider, --model, "openai/{model}", --message, "{prompt}"]
version: [aider, --version]
instructionFile: CONVENTIONS.md
keepsHistory: true
reply: model # it also prints its settings and its costs
edits: search-replace # it offers no tools
bookkeeping: [".aider*"]
sideRequests: [summarize this partial conversation]
failure:
  turn: '^Only \d+ reflections allowed' # it gives up on an edit, and still exits with code 0
env:
  OPENAI_API_BASE: "{gateway}/v1"
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
home:
  .aider.conf.yml:
    edit-format: diff
    restore-chat-history: true
    yes-always: true
    git: false
    pretty: false
    analytics-disable: true
    check-update: false
    show-release-notes: false
    show-model-warnings: false
    detect-urls: false
