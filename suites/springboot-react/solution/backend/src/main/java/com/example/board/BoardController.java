package com.example.board;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import java.util.EnumMap;
import java.util.Map;
import org.springframework.web.bind.annotation.*;

@RestController
public class BoardController {
    public record Move(@NotNull Task.Status status) {}

    private final TaskRepository tasks;

    public BoardController(TaskRepository tasks) {
        this.tasks = tasks;
    }

    @PutMapping("/api/tasks/{id}/status")
    public Task move(@PathVariable long id, @Valid @RequestBody Move move) {
        Task task = tasks.require(id);
        task.moveTo(move.status());
        return tasks.save(task);
    }

    @GetMapping("/api/counts")
    public Map<Task.Status, Long> counts() {
        Map<Task.Status, Long> counts = new EnumMap<>(Task.Status.class);
        for (Task.Status status : Task.Status.values()) {
            counts.put(status, tasks.countByStatus(status));
        }
        return counts;
    }
}
