formatVersion: 1
turns:
  - steps: # initialise
      - write: { path: DHELIX.md, from: solution/instructions.md }
      - say: DHELIX.md records the stack, commands, style and layout.
  - steps: # scaffold
      - write: { path: backend/settings.gradle, from: solution/backend/settings.gradle }
      - write: { path: backend/build.gradle, from: solution/backend/build.gradle }
      - write:
          path: backend/src/main/java/com/example/board/BoardApplication.java
          from: solution/backend/src/main/java/com/example/board/BoardApplication.java
      - write: { path: frontend/package.json, from: solution/frontend/package.json }
      - write: { path: frontend/tsconfig.json, from: solution/frontend/tsconfig.json }
      - write: { path: frontend/vite.config.ts, from: solution/frontend/vite.config.ts }
      - write: { path: frontend/index.html, from: solution/frontend/index.html }
      - say: The backend and the front end are scaffolded.
  - steps: # storage
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/board/Task.java
          from: solution/backend/src/main/java/com/example/board/Task.java
      - write:
          path: backend/src/main/java/com/example/board/TaskRepository.java
          from: solution/backend/src/main/java/com/example/board/TaskRepository.java
      - say: Tasks can be stored.
  - steps: # tasks API
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/board/TaskController.java
          from: solution/backend/src/main/java/com/example/board/TaskController.java
      - say: The tasks API is written.
  - steps: # moving tasks
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/board/BoardController.java
          from: solution/backend/src/main/java/com/example/board/BoardController.java
      - say: Tasks can be moved and counted.
  - steps: # board
      - read: DHELIX.md
      - write: { path: frontend/src/api.ts, from: solution/frontend/src/api.ts }
      - write: { path: frontend/src/components/Board.tsx, from: solution/frontend/src/components/Board.tsx }
      - say: The board is written.
  - steps: # adding tasks
      - read: DHELIX.md
      - write: { path: frontend/src/components/TaskForm.tsx, from: solution/frontend/src/components/TaskForm.tsx }
      - write: { path: frontend/src/App.tsx, from: solution/frontend/src/App.tsx }
      - write: { path: frontend/src/main.tsx, from: solution/frontend/src/main.tsx }
      - say: The form and the page are written.
  - steps: # build
      - run: cd backend && gradle --quiet bootJar
      - run: cd frontend && npm install --silent
      - run: cd frontend && npm run --silent build -- --logLevel warn
      - say: I ran both builds.
  - steps: # tests
      - write:
          path: backend/src/test/java/com/example/board/BoardTest.java
          from: solution/backend/src/test/java/com/example/board/BoardTest.java
      - write: { path: frontend/src/App.test.tsx, from: solution/frontend/src/App.test.tsx }
      - say: I wrote tests for the backend and the front end.
  - steps: # review
      - read: DHELIX.md
      - write: { path: REVIEW.md, from: solution/REVIEW.md }
      - say: The project follows DHELIX.md. REVIEW.md has the details.
