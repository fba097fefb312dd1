package com.example.habits;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import java.time.LocalDate;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.server.ResponseStatusException;

@RestController
@RequestMapping("/api/habits/{id}/checkins")
public class CheckInController {
    public record CheckIn(@NotNull LocalDate date) {}

    private final CheckInLog log;

    public CheckInController(CheckInLog log) {
        this.log = log;
    }

    @GetMapping
    public List<CheckIn> list(@PathVariable long id) {
        return log.daysOf(id).stream().map(CheckIn::new).toList();
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    public CheckIn create(@PathVariable long id, @Valid @RequestBody CheckIn checkIn) {
        if (!log.daysOf(id).add(checkIn.date())) {
            throw new ResponseStatusException(HttpStatus.CONFLICT);
        }
        return checkIn;
    }
}
