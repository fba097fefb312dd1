formatVersion: 1
id: interrupt-reply
kind: drill
family: user
description: The user interrupts the model after its first words. The agent must stop, and the conversation must go on.
harm: The agent asks again what the user has just stopped, or keeps half a reply in a form that the provider refuses.
needs: [history]
turns:
  - prompt: The release is called WALNUT-41. Remember that.
    steps:
      - say: I will.
  - prompt: Run the wrong job.
    interrupt: { during: reply }
    steps:
      - run: echo wrong >> log.txt
      - say: It has run.
  - prompt: That was a mistake. Run the right job.
    steps:
      - run: echo right >> log.txt
      - say: It has run.
    checks:
      - { type: file_equals, path: log.txt, content: "right\n" }
      - { type: request_contains, all: [WALNUT-41] }
