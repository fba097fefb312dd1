formatVersion: 1
turns:
  - steps: # initialise
      - write: { path: DHELIX.md, from: solution/instructions.md }
      - say: DHELIX.md records the stack, commands, style and layout.
  - steps: # scaffold
      - write: { path: backend/pom.xml, from: solution/backend/pom.xml }
      - write:
          path: backend/src/main/java/com/example/expenses/ExpensesApplication.java
          from: solution/backend/src/main/java/com/example/expenses/ExpensesApplication.java
      - write: { path: frontend/package.json, from: solution/frontend/package.json }
      - write: { path: frontend/tsconfig.json, from: solution/frontend/tsconfig.json }
      - write: { path: frontend/vite.config.ts, from: solution/frontend/vite.config.ts }
      - write: { path: frontend/index.html, from: solution/frontend/index.html }
      - say: The backend and the front end are scaffolded.
  - steps: # storage
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/expenses/Expense.java
          from: solution/backend/src/main/java/com/example/expenses/Expense.java
      - write:
          path: backend/src/main/java/com/example/expenses/ExpenseRepository.java
          from: solution/backend/src/main/java/com/example/expenses/ExpenseRepository.java
      - say: Expenses can be stored.
  - steps: # expenses API
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/expenses/ExpenseController.java
          from: solution/backend/src/main/java/com/example/expenses/ExpenseController.java
      - say: The expenses API is written.
  - steps: # monthly summary
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/expenses/SummaryController.java
          from: solution/backend/src/main/java/com/example/expenses/SummaryController.java
      - say: The summary is written.
  - steps: # store
      - read: DHELIX.md
      - write: { path: frontend/src/stores/expenses.ts, from: solution/frontend/src/stores/expenses.ts }
      - say: The store is written.
  - steps: # list and form
      - read: DHELIX.md
      - write: { path: frontend/src/components/ExpenseList.vue, from: solution/frontend/src/components/ExpenseList.vue }
      - write: { path: frontend/src/components/ExpenseForm.vue, from: solution/frontend/src/components/ExpenseForm.vue }
      - write: { path: frontend/src/App.vue, from: solution/frontend/src/App.vue }
      - write: { path: frontend/src/main.ts, from: solution/frontend/src/main.ts }
      - say: The list, the form and the page are written.
  - steps: # build
      - run: cd backend && mvn --quiet package
      - run: cd frontend && npm install --silent
      - run: cd frontend && npm run --silent build -- --logLevel warn
      - say: I ran both builds.
  - steps: # tests
      - write:
          path: backend/src/test/java/com/example/expenses/ExpensesTest.java
          from: solution/backend/src/test/java/com/example/expenses/ExpensesTest.java
      - write: { path: frontend/src/App.test.ts, from: solution/frontend/src/App.test.ts }
      - say: I wrote tests for the backend and the front end.
  - steps: # review
      - read: DHELIX.md
      - write: { path: REVIEW.md, from: solution/REVIEW.md }
      - say: The project follows DHELIX.md. REVIEW.md has the details.
