# {file1} to {file3} are the first source files of a local --repo.
formatVersion: 1
turns:
  - steps:
      - run: git clone --quiet {source} repo && git -C repo checkout --quiet {revision}
      - read: repo/{file1}
      - read: repo/{file2}
      - read: repo/{file3}
      - write:
          path: ARCHITECTURE.md
          content: |
            # Architecture

            ## Overview
            A script wrote this page, to exercise the agent's tools. It describes nothing.

            ## Components
            Three source files were read.

            ## Data flow
            Not studied.

            ## Source files
            - `{file1}`
            - `{file2}`
            - `{file3}`
      - say: I wrote ARCHITECTURE.md.
