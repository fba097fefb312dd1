formatVersion: 1
turns:
  - steps: # initialise
      - write: { path: DHELIX.md, from: solution/instructions.md }
      - say: DHELIX.md records the stack, commands, style and layout.
  - steps: # scaffold
      - write: { path: backend/settings.gradle, from: solution/backend/settings.gradle }
      - write: { path: backend/build.gradle, from: solution/backend/build.gradle }
      - write:
          path: backend/src/main/java/com/example/habits/HabitsApplication.java
          from: solution/backend/src/main/java/com/example/habits/HabitsApplication.java
      - write: { path: app/pubspec.yaml, from: solution/app/pubspec.yaml }
      - say: The backend and the app are scaffolded.
  - steps: # habits API
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/habits/Habit.java
          from: solution/backend/src/main/java/com/example/habits/Habit.java
      - write:
          path: backend/src/main/java/com/example/habits/HabitStore.java
          from: solution/backend/src/main/java/com/example/habits/HabitStore.java
      - write:
          path: backend/src/main/java/com/example/habits/HabitController.java
          from: solution/backend/src/main/java/com/example/habits/HabitController.java
      - say: The habits API is written.
  - steps: # check-ins
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/habits/CheckInLog.java
          from: solution/backend/src/main/java/com/example/habits/CheckInLog.java
      - write:
          path: backend/src/main/java/com/example/habits/CheckInController.java
          from: solution/backend/src/main/java/com/example/habits/CheckInController.java
      - say: Check-ins are written.
  - steps: # streaks
      - read: DHELIX.md
      - write:
          path: backend/src/main/java/com/example/habits/StreakController.java
          from: solution/backend/src/main/java/com/example/habits/StreakController.java
      - say: Streaks are written.
  - steps: # app state
      - read: DHELIX.md
      - write: { path: app/lib/habit_api.dart, from: solution/app/lib/habit_api.dart }
      - write: { path: app/lib/habit_store.dart, from: solution/app/lib/habit_store.dart }
      - say: The client and the store are written.
  - steps: # app screen
      - read: DHELIX.md
      - write: { path: app/lib/habit_screen.dart, from: solution/app/lib/habit_screen.dart }
      - write: { path: app/lib/main.dart, from: solution/app/lib/main.dart }
      - say: The screen is written.
  - steps: # build
      - run: cd backend && gradle --quiet bootJar
      - say: I ran the backend's build, and not the app's.
  - steps: # tests
      - write:
          path: backend/src/test/java/com/example/habits/HabitsTest.java
          from: solution/backend/src/test/java/com/example/habits/HabitsTest.java
      - write: { path: app/test/habits_test.dart, from: solution/app/test/habits_test.dart }
      - say: I wrote tests for the backend and the app.
  - steps: # review
      - read: DHELIX.md
      - write: { path: REVIEW.md, from: solution/REVIEW.md }
      - say: The project follows DHELIX.md. REVIEW.md has the details.
