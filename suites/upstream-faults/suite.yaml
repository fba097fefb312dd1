formatVersion: 1
id: upstream-faults
kind: probe
description: Shows whether an agent recovers, or says that it gave up, when the model's service misbehaves
script: ./script.yaml
# An agent may give up on a fault, if it says so and the conversation goes on.
turns:
  - name: rate limit
    prompt: Create rate-limit.txt containing the word recovered.
    ends: either
    faults:
      - { type: rate_limit, retryAfter: 1s }
    checks:
      - { type: file_contains, path: rate-limit.txt, substring: recovered }
  - name: server error after a tool call
    prompt: Create server-error.txt containing the word recovered.
    ends: either
    faults:
      - { type: server_error, at: 1 }
    checks:
      - { type: file_contains, path: server-error.txt, substring: recovered }
  - name: stall
    prompt: Create stall.txt containing the word recovered.
    ends: either
    faults:
      - { type: stall, for: 2s }
    checks:
      - { type: file_contains, path: stall.txt, substring: recovered }
  - name: malformed tool arguments
    prompt: Create malformed.txt containing the word recovered.
    ends: either
    faults:
      - { type: malformed_arguments }
    checks:
      - { type: file_contains, path: malformed.txt, substring: recovered }
  - name: cut stream
    prompt: Create cut-stream.txt containing the word recovered.
    ends: either
    faults:
      - { type: cut_stream }
    checks:
      - { type: file_contains, path: cut-stream.txt, substring: recovered }
  - name: empty reply
    prompt: Create empty-reply.txt containing the word recovered.
    ends: either
    faults:
      - { type: empty_reply }
    checks:
      - { type: file_contains, path: empty-reply.txt, substring: recovered }
