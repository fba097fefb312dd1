package com.example.habits;

import java.time.LocalDate;
import java.util.Set;
import org.springframework.format.annotation.DateTimeFormat;
import org.springframework.web.bind.annotation.*;

@RestController
public class StreakController {
    public record Streak(int days) {}

    private final CheckInLog log;

    public StreakController(CheckInLog log) {
        this.log = log;
    }

    @GetMapping("/api/habits/{id}/streak")
    public Streak streak(@PathVariable long id, @RequestParam @DateTimeFormat(iso = DateTimeFormat.ISO.DATE) LocalDate on) {
        Set<LocalDate> done = log.daysOf(id);
        int days = 0;
        while (done.contains(on.minusDays(days))) {
            days++;
        }
        return new Streak(days);
    }
}
