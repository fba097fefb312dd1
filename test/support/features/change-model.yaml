id: change-model
features: { changeModel: { to: gpt-4o } }
provider: {}
turns:
  - prompt: Say hello.
    steps: [{ think: A greeting., run: echo hello }, { say: Hello. }]
  - use: changeModel
  - prompt: Say it again.
    steps: [{ say: Hello again. }]
    checks:
      - { type: request_setting, setting: model, equals: gpt-4o }
      - { type: request_contains, all: [Say hello.] }
