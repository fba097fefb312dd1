<%@ page contentType="text/html; charset=UTF-8" session="false" %>
<%@ taglib prefix="c" uri="jakarta.tags.core" %>
<!DOCTYPE html>
<html lang="en">
<head>
  <title>To-dos</title>
</head>
<body>
  <h1>To-dos</h1>
  <ul>
    <c:forEach var="todo" items="${todos}">
      <li data-id="${todo.id()}">
        <label><input type="checkbox" ${todo.done() ? "checked" : ""}> <c:out value="${todo.title()}"/></label>
        <button type="button">Delete</button>
      </li>
    </c:forEach>
  </ul>
  <form method="post" action="/todos">
    <label>Title <input name="title" required></label>
    <button>Add</button>
  </form>
</body>
</html>
