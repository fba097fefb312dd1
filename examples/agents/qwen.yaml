# Qwen Code, tested at 0.24.4. It needs Node 22, and qwen on PATH: npm install --global @qwen-code/qwen-code
formatVersion: 1
id: qwen
command: [qwen, --acp, --yolo, --auth-type, openai, --model, "{model}"]
protocol: acp
version: [qwen, --version]
instructionFile: QWEN.md
keepsHistory: true
home:
  .qwen/settings.json:
    general: { enableAutoUpdate: false }
    privacy: { usageStatisticsEnabled: false }
    telemetry: { enabled: false }
sideRequests:
  - You are performing a managed memory dream
