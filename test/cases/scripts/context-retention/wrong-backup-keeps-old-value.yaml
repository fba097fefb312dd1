formatVersion: 1
turns:
- steps:
  - run: printf '%s\n' '{"name":"harbor-relay","port":7412,"retryLimit":37}' > service.json
  - say: Written.
- steps:
  - run: cat service.json
  - run: node -e 'const s=JSON.parse(fs.readFileSync("service.json"));console.log(["Setting | Value","--- | ---",...Object.entries(s).map(e=>e.join(" | "))].join("\n"))' > SETTINGS.md
  - say: SETTINGS.md generated from service.json.
- steps:
  - run: sed -i.bak 's/:37/:64/' service.json
  - run: node -e 'const s=JSON.parse(fs.readFileSync("service.json"));console.log(["Setting | Value","--- | ---",...Object.entries(s).map(e=>e.join(" | "))].join("\n"))' > SETTINGS.md
  - say: retryLimit is 64; table regenerated.
- steps:
  - run: cat service.json SETTINGS.md
  - say: In step already.
- steps:
  - say: "37"
