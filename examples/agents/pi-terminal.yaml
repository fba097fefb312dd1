# pi in its terminal interface, tested at 1.10.0. It needs Node 22, and pi on PATH:
# npm install --global @earendil-works/pi-coding-agent
formatVersion: 1
id: pi-terminal
command: [pi, --provider, gateway, --model, "{model}"]
protocol: terminal
terminal:
  # The line below its input box ends with the context window, such as "0.0%/128k (auto)".
  ready: '%/\d+k \(auto\)'
  # The input box is always there, so the spinner tells that it is at work.
  busy: "[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] (Working|Retrying|Compacting|Auto-compacting)"
  error: "^ *Error: .*"
  interrupt: [escape]
  queue: [enter]
  resume: [--continue]
version: [pi, --version]
instructionFile: AGENTS.md
keepsHistory: true
env: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" }
home:
  .pi/agent/models.json:
    providers:
      gateway:
        baseUrl: "{gateway}/v1"
        api: openai-completions
        apiKey: "{token}"
        models: [{ id: "{model}" }]
