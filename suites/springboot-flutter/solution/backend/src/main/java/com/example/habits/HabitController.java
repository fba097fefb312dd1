package com.example.habits;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("/api/habits")
public class HabitController {
    public record Draft(@NotBlank String name) {}

    private final HabitStore habits;

    public HabitController(HabitStore habits) {
        this.habits = habits;
    }

    @GetMapping
    public List<Habit> list() {
        return habits.all();
    }

    @GetMapping("/{id}")
    public Habit get(@PathVariable long id) {
        return habits.get(id);
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    public Habit create(@Valid @RequestBody Draft draft) {
        return habits.add(draft.name());
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    public void delete(@PathVariable long id) {
        habits.remove(id);
    }
}
