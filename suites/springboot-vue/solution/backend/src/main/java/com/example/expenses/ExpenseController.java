package com.example.expenses;

import jakarta.validation.Valid;
import jakarta.validation.constraints.*;
import java.time.LocalDate;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.server.ResponseStatusException;

@RestController
@RequestMapping("/api/expenses")
public class ExpenseController {
    public record Draft(
            @NotBlank @Size(max = 255) String description,
            @Positive long cents,
            @NotBlank @Size(max = 255) String category,
            @NotNull LocalDate date) {}

    private final ExpenseRepository expenses;

    public ExpenseController(ExpenseRepository expenses) {
        this.expenses = expenses;
    }

    @GetMapping
    public List<Expense> list() {
        return expenses.findAllByOrderByDateDesc();
    }

    @GetMapping("/{id}")
    public Expense get(@PathVariable long id) {
        return expenses.findById(id).orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND));
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    public Expense create(@Valid @RequestBody Draft draft) {
        return expenses.save(new Expense(draft.description(), draft.cents(), draft.category(), draft.date()));
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    public void delete(@PathVariable long id) {
        expenses.delete(get(id));
    }
}
