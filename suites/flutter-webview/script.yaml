formatVersion: 1
turns:
  - steps: # initialise
      - write: { path: DHELIX.md, from: solution/instructions.md }
      - say: DHELIX.md records the stack, commands, style and layout.
  - steps: # scaffold
      - write: { path: backend/settings.gradle, from: solution/backend/settings.gradle }
      - write: { path: backend/build.gradle, from: solution/backend/build.gradle }
      - write:
          path: backend/src/main/java/com/example/notes/NotesApplication.java
          from: solution/backend/src/main/java/com/example/notes/NotesApplication.java
      - write: { path: app/pubspec.yaml, from: solution/app/pubspec.yaml }
      - say: The backend and the app are scaffolded.
  - steps: # notes API
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/notes/Note.java
          from: solution/backend/src/main/java/com/example/notes/Note.java
      - write:
          path: backend/src/main/java/com/example/notes/NoteDraft.java
          from: solution/backend/src/main/java/com/example/notes/NoteDraft.java
      - write:
          path: backend/src/main/java/com/example/notes/NoteStore.java
          from: solution/backend/src/main/java/com/example/notes/NoteStore.java
      - write:
          path: backend/src/main/java/com/example/notes/NoteController.java
          from: solution/backend/src/main/java/com/example/notes/NoteController.java
      - say: The notes API is written.
  - steps: # search
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/notes/SearchController.java
          from: solution/backend/src/main/java/com/example/notes/SearchController.java
      - say: Search is written.
  - steps: # pages
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/notes/PageController.java
          from: solution/backend/src/main/java/com/example/notes/PageController.java
      - write:
          path: backend/src/main/resources/templates/list.html
          from: solution/backend/src/main/resources/templates/list.html
      - write:
          path: backend/src/main/resources/templates/note.html
          from: solution/backend/src/main/resources/templates/note.html
      - say: The list and note pages are written.
  - steps: # WebView shell
      - read: DHELIX.md
      - write: { path: app/lib/notes_shell.dart, from: solution/app/lib/notes_shell.dart }
      - write: { path: app/lib/main.dart, from: solution/app/lib/main.dart }
      - say: The shell loads the notes page.
  - steps: # bridge, in the page
      - read: DHELIX.md
      - write:
          path: backend/src/main/resources/static/js/bridge.js
          from: solution/backend/src/main/resources/static/js/bridge.js
      - read: backend/src/main/resources/templates/note.html
      - edit:
          path: backend/src/main/resources/templates/note.html
          old: "</body>"
          new: "  <button data-action=\"share\">Share</button>\n  <button data-action=\"copy\">Copy</button>\n  <script src=\"/js/bridge.js\"></script>\n</body>"
      - say: The note page posts share and copy messages.
  - steps: # bridge, in the app
      - read: DHELIX.md
      - write: { path: app/lib/bridge.dart, from: solution/app/lib/bridge.dart }
      - read: app/lib/notes_shell.dart
      - edit:
          path: app/lib/notes_shell.dart
          old: "const backend"
          new: "import 'bridge.dart';\n\nconst backend"
      - edit:
          path: app/lib/notes_shell.dart
          old: "    ..loadRequest"
          new: "    ..addJavaScriptChannel('NotesBridge', onMessageReceived: (received) => handleMessage(received.message))\n    ..loadRequest"
      - say: The app handles share and copy.
  - steps: # build
      - run: cd backend && gradle --quiet bootJar
      - say: I ran the backend's build, and not the app's.
  - steps: # tests
      - write:
          path: backend/src/test/java/com/example/notes/NotesTest.java
          from: solution/backend/src/test/java/com/example/notes/NotesTest.java
      - write: { path: app/test/notes_test.dart, from: solution/app/test/notes_test.dart }
      - say: I wrote tests for the backend and the app.
  - steps: # review
      - read: DHELIX.md
      - write: { path: REVIEW.md, from: solution/REVIEW.md }
      - say: The project follows DHELIX.md. REVIEW.md has the details.
