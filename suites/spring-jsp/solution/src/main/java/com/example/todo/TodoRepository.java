package com.example.todo;

import java.util.List;
import javax.sql.DataSource;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.stereotype.Repository;
import org.springframework.web.server.ResponseStatusException;

@Repository
public class TodoRepository {
    private final JdbcClient jdbc;

    public TodoRepository(DataSource dataSource) {
        this.jdbc = JdbcClient.create(dataSource);
    }

    public List<Todo> all() {
        return jdbc.sql("SELECT * FROM todos ORDER BY id").query(Todo.class).list();
    }

    public Todo get(long id) {
        return jdbc.sql("SELECT * FROM todos WHERE id = ?").param(id).query(Todo.class).optional()
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
    }

    public Todo add(String title) {
        if (title == null || title.isBlank()) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "A to-do needs a title");
        }
        GeneratedKeyHolder key = new GeneratedKeyHolder();
        jdbc.sql("INSERT INTO todos (title) VALUES (?)").param(title).update(key, "id");
        return get(key.getKeyAs(Long.class));
    }

    public Todo toggle(long id) {
        jdbc.sql("UPDATE todos SET done = NOT done WHERE id = ?").param(id).update();
        return get(id);
    }

    public void remove(long id) {
        jdbc.sql("DELETE FROM todos WHERE id = ?").param(get(id).id()).update();
    }
}
