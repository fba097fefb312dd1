package com.example.todo;

import java.util.List;
import org.springframework.web.bind.annotation.*;

@RestController
public class ProgressController {
    public record Progress(long open, long done) {}

    private final TodoRepository todos;

    public ProgressController(TodoRepository todos) {
        this.todos = todos;
    }

    @PostMapping("/api/todos/{id}/toggle")
    public Todo toggle(@PathVariable long id) {
        return todos.toggle(id);
    }

    @GetMapping("/api/progress")
    public Progress progress() {
        List<Todo> all = todos.all();
        long done = all.stream().filter(Todo::done).count();
        return new Progress(all.size() - done, done);
    }
}
