package com.example.habits;

import java.time.LocalDate;
import java.util.Map;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.springframework.stereotype.Service;

@Service
public class CheckInLog {
    private final Map<Long, SortedSet<LocalDate>> days = new ConcurrentHashMap<>();
    private final HabitStore habits;

    public CheckInLog(HabitStore habits) {
        this.habits = habits;
    }

    public SortedSet<LocalDate> daysOf(long habitId) {
        return days.computeIfAbsent(habits.get(habitId).id(), id -> new ConcurrentSkipListSet<>());
    }
}
