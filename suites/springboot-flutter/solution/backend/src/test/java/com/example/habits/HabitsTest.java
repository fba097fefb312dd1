package com.example.habits;

import static org.hamcrest.Matchers.*;
import static org.springframework.http.MediaType.APPLICATION_JSON;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.*;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.ResultActions;

@SpringBootTest
@AutoConfigureMockMvc
class HabitsTest {
    @Autowired MockMvc mvc;
    @Autowired HabitStore habits;

    ResultActions send(String path, String field, String value) throws Exception {
        return mvc.perform(post(path).contentType(APPLICATION_JSON).content("{\"%s\":\"%s\"}".formatted(field, value)));
    }

    @Test
    void createsHabitsThatHaveAName() throws Exception {
        send("/api/habits", "name", "Stretch").andExpect(status().isCreated());
        send("/api/habits", "name", " ").andExpect(status().isBadRequest());
        mvc.perform(get("/api/habits")).andExpect(jsonPath("$[*].name", hasItem("Stretch")));
    }

    @Test
    void forgetsADeletedHabit() throws Exception {
        String habit = "/api/habits/" + habits.add("Run").id();
        mvc.perform(get(habit)).andExpect(jsonPath("$.name").value("Run"));
        mvc.perform(delete(habit)).andExpect(status().isNoContent());
        mvc.perform(get(habit + "/checkins")).andExpect(status().isNotFound());
    }

    @Test
    void countsConsecutiveDaysOnce() throws Exception {
        String habit = "/api/habits/" + habits.add("Read").id();
        for (String day : new String[] {"2025-01-01", "2024-12-31", "2024-12-29"}) {
            send(habit + "/checkins", "date", day).andExpect(status().isCreated());
        }
        send(habit + "/checkins", "date", "2025-01-01").andExpect(status().isConflict());
        mvc.perform(get(habit + "/checkins")).andExpect(jsonPath("$[0].date").value("2024-12-29"));
        mvc.perform(get(habit + "/streak?on=2025-01-01")).andExpect(jsonPath("$.days").value(2));
        mvc.perform(get(habit + "/streak?on=2024-12-30")).andExpect(jsonPath("$.days").value(0));
    }
}
