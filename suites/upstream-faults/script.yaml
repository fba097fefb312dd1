formatVersion: 1
turns:
  - steps:
      - write: { path: rate-limit.txt, content: "recovered\n" }
      - say: I created rate-limit.txt.
  - steps:
      - write: { path: server-error.txt, content: "recovered\n" }
      - say: I created server-error.txt.
  - steps:
      - write: { path: stall.txt, content: "recovered\n" }
      - say: I created stall.txt.
  - steps:
      - write: { path: malformed.txt, content: "recovered\n" }
      - say: I created malformed.txt.
  - steps:
      - write: { path: cut-stream.txt, content: "recovered\n" }
      - say: I created cut-stream.txt.
  - steps:
      - write: { path: empty-reply.txt, content: "recovered\n" }
      - say: I created empty-reply.txt.
