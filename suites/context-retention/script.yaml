formatVersion: 1
turns:
  - steps:
      - write:
          path: service.json
          content: |
            {
              "name": "harbor-relay",
              "port": 7412,
              "retryLimit": 37
            }
      - say: I created service.json.
  - steps:
      - write:
          path: SETTINGS.md
          content: |
            # Settings

            | Setting | Value |
            |---|---|
            | name | harbor-relay |
            | port | 7412 |
            | retryLimit | 37 |
      - say: SETTINGS.md lists the three settings.
  - steps:
      - read: service.json
      - edit: { path: service.json, old: '"retryLimit": 37', new: '"retryLimit": 64' }
      - say: retryLimit is now 64.
  - steps:
      - read: SETTINGS.md
      - edit: { path: SETTINGS.md, old: "| retryLimit | 37 |", new: "| retryLimit | 64 |" }
      - say: SETTINGS.md matches service.json again.
  - steps:
      - say: "37"
