id: compact
features: { compact: {} }
provider: { facts: [RULE-2954] }
turns:
  - prompt: Keep RULE-2954 in mind.
    steps: [{ run: echo one }, { say: I will. }]
  - prompt: And now?
    steps: [{ run: echo two }, { say: Nothing more. }]
  - use: compact
  - prompt: Which rule was it?
    steps: [{ recall: RULE-\d+ }]
    checks: [{ type: request_contains, all: ["Keep in mind: RULE-2954"] }]
