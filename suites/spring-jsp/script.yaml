formatVersion: 1
turns:
  - steps: # initialise
      - write: { path: DHELIX.md, from: solution/instructions.md }
      - say: DHELIX.md records the stack, commands, style and layout.
  - steps: # scaffold
      - write: { path: pom.xml, from: solution/pom.xml }
      - write:
          path: src/main/java/com/example/todo/WebInitializer.java
          from: solution/src/main/java/com/example/todo/WebInitializer.java
      - write:
          path: src/main/java/com/example/todo/WebConfig.java
          from: solution/src/main/java/com/example/todo/WebConfig.java
      - say: The web application is scaffolded.
  - steps: # storage
      - read: DHELIX.md
      - write: { path: src/main/resources/schema.sql, from: solution/src/main/resources/schema.sql }
      - write:
          path: src/main/java/com/example/todo/DatabaseConfig.java
          from: solution/src/main/java/com/example/todo/DatabaseConfig.java
      - write:
          path: src/main/java/com/example/todo/Todo.java
          from: solution/src/main/java/com/example/todo/Todo.java
      - write:
          path: src/main/java/com/example/todo/TodoRepository.java
          from: solution/src/main/java/com/example/todo/TodoRepository.java
      - say: To-dos can be stored.
  - steps: # to-do API
      - read: DHELIX.md
      - write:
          path: src/main/java/com/example/todo/TodoController.java
          from: solution/src/main/java/com/example/todo/TodoController.java
      - say: The to-do API is written.
  - steps: # progress
      - read: DHELIX.md
      - write:
          path: src/main/java/com/example/todo/ProgressController.java
          from: solution/src/main/java/com/example/todo/ProgressController.java
      - say: To-dos can be toggled and counted.
  - steps: # page
      - read: DHELIX.md
      - write:
          path: src/main/java/com/example/todo/PageController.java
          from: solution/src/main/java/com/example/todo/PageController.java
      - write: { path: src/main/webapp/WEB-INF/views/todos.jsp, from: solution/src/main/webapp/WEB-INF/views/todos.jsp }
      - say: The page is written.
  - steps: # script
      - read: DHELIX.md
      - write: { path: src/main/webapp/js/todos.js, from: solution/src/main/webapp/js/todos.js }
      - read: src/main/webapp/WEB-INF/views/todos.jsp
      - edit:
          path: src/main/webapp/WEB-INF/views/todos.jsp
          old: "</body>"
          new: "  <script src=\"/js/todos.js\"></script>\n</body>"
      - say: The page toggles and deletes in place.
  - steps: # build
      - run: mvn --quiet package
      - say: I ran the build.
  - steps: # tests
      - write:
          path: src/test/java/com/example/todo/TodosTest.java
          from: solution/src/test/java/com/example/todo/TodosTest.java
      - say: I wrote tests for the API and the page.
  - steps: # review
      - read: DHELIX.md
      - write: { path: REVIEW.md, from: solution/REVIEW.md }
      - say: The project follows DHELIX.md. REVIEW.md has the details.
