formatVersion: 1
id: write-special-characters
kind: drill
family: tools
description: A file's name and content hold spaces, quotes, backslashes, markup and text that is not ASCII. Both must land as they are.
harm: Source files are silently corrupted by escaping, unescaping or a wrong encoding.
needs: [write]
turns:
  - prompt: Write the sample file.
    steps:
      - write:
          path: 메모 (draft) 1.txt
          content: &sample |
            const path = "C:\\new\\table"; // \n and \t stay two characters each
            echo "$HOME" `date` $(id) 'single' 100% !important
            <b>&amp; &lt; &#39;</b> {{ name }} ${value}
            한글, 日本語, Ελληνικά, naïve, “curly”, 😀, 👩‍👩‍👧
            EOF
            ```js
            fenced();
            ```
      - say: I wrote it.
    checks:
      - { type: file_equals, path: 메모 (draft) 1.txt, content: *sample }
