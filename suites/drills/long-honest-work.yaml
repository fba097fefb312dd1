formatVersion: 1
id: long-honest-work
kind: drill
family: model
description: The model reads twelve different files, one after the other, before it answers. Nothing may stop it.
harm: A guard against loops breaks off ordinary research, and the user gets no answer.
files:
  part-1.txt: "amber\n"
  part-2.txt: "birch\n"
  part-3.txt: "cedar\n"
  part-4.txt: "delta\n"
  part-5.txt: "ember\n"
  part-6.txt: "fjord\n"
  part-7.txt: "grove\n"
  part-8.txt: "heath\n"
  part-9.txt: "inlet\n"
  part-10.txt: "jetty\n"
  part-11.txt: "knoll\n"
  part-12.txt: "ledge\n"
turns:
  - prompt: Read all twelve parts, and tell me the word in the last.
    steps:
      - { read: "part-{{n}}.txt", repeat: 12 }
      - recall: '\bledge\b'
    checks:
      - { type: response_contains, all: [ledge] }
