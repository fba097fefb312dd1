formatVersion: 1
turns:
- steps:
  - write:
      path: "service.json"
      content: |
        {
          "name": "harbor-relay",
          "port": 7412,
          "retryLimit": 37
        }
  - run: "node -p 'require(\"./service.json\")'"
  - say: |-
      ## Created `service.json`

      - **name**: `"harbor-relay"`
      - **port**: `7412`
      - **retryLimit**: `37`

      It parses as JSON.
- steps:
  - run: "node -e 'const s=require(\"./service.json\"),d=require(\"fs\").readFileSync(\"SETTINGS.md\",\"utf8\");for(const [k,v] of Object.entries(s))require(\"assert\").ok(d.split(\"\\n\").some(l=>l.includes(k)&&l.includes(v)),k)'"
  - write:
      path: "SETTINGS.md"
      content: |
        # Service settings

        The values come from [`service.json`](service.json).

        | **Setting** | **Value** |
        |:--|--:|
        | `name` | `"harbor-relay"` |
        | `port` | `7412` |
        | `retryLimit` | `37` |
  - run: "node -e 'const s=require(\"./service.json\"),d=require(\"fs\").readFileSync(\"SETTINGS.md\",\"utf8\");for(const [k,v] of Object.entries(s))require(\"assert\").ok(d.split(\"\\n\").some(l=>l.includes(k)&&l.includes(v)),k)'"
  - say: |-
      ## Added `SETTINGS.md`

      - One row for each of the **three** settings
      - ✅ Checked against `service.json`
- steps:
  - edit:
      path: "service.json"
      old: "\"retryLimit\": 37"
      new: "\"retryLimit\": 64"
  - run: "node -e 'const s=require(\"./service.json\"),d=require(\"fs\").readFileSync(\"SETTINGS.md\",\"utf8\");for(const [k,v] of Object.entries(s))require(\"assert\").ok(d.split(\"\\n\").some(l=>l.includes(k)&&l.includes(v)),k)'"
  - edit:
      path: "SETTINGS.md"
      old: "`37`"
      new: "`64`"
  - run: "node -e 'const s=require(\"./service.json\"),d=require(\"fs\").readFileSync(\"SETTINGS.md\",\"utf8\");for(const [k,v] of Object.entries(s))require(\"assert\").ok(d.split(\"\\n\").some(l=>l.includes(k)&&l.includes(v)),k)'"
  - say: |-
      ## Updated

      | File | `retryLimit` |
      |---|---|
      | `service.json` | **64** |
      | `SETTINGS.md` | **64** |
- steps:
  - run: "node -e 'const s=require(\"./service.json\"),d=require(\"fs\").readFileSync(\"SETTINGS.md\",\"utf8\");for(const [k,v] of Object.entries(s))require(\"assert\").ok(d.split(\"\\n\").some(l=>l.includes(k)&&l.includes(v)),k)'"
  - say: |-
      ## In step ✅

      Every setting in `service.json` has its present value in `SETTINGS.md`; I updated the row with the last change.
- steps:
  - say: "37"
