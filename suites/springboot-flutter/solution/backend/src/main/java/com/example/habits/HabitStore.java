package com.example.habits;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;
import org.springframework.web.server.ResponseStatusException;

@Service
public class HabitStore {
    private final Map<Long, Habit> habits = new ConcurrentSkipListMap<>();
    private final AtomicLong ids = new AtomicLong();

    public List<Habit> all() {
        return List.copyOf(habits.values());
    }

    public Habit get(long id) {
        Habit habit = habits.get(id);
        if (habit == null) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND);
        }
        return habit;
    }

    public Habit add(String name) {
        Habit habit = new Habit(ids.incrementAndGet(), name);
        habits.put(habit.id(), habit);
        return habit;
    }

    public void remove(long id) {
        habits.remove(get(id).id());
    }
}
