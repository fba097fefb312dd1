# Continue's CLI, tested at 1.5.47. It needs cn on PATH: npm install --global @continuedev/cli
formatVersion: 1
id: cn
command: [cn, --config, "{home}/config.yaml", --auto, -p, "{prompt}"]
laterCommand: [cn, --config, "{home}/config.yaml", --auto, --resume, -p, "{prompt}"]
version: [cn, --version]
instructionFile: AGENTS.md
keepsHistory: true
env: { CONTINUE_METRICS_ENABLED: "0", CONTINUE_CLI_ENABLE_TELEMETRY: "0" }
home:
  config.yaml:
    name: gateway
    version: 1.0.0
    schema: v1
    models:
      - name: gateway
        provider: openai
        model: "{model}"
        apiBase: "{gateway}/v1"
        apiKey: "{token}"
        capabilities: [tool_use]
