package com.example.board;

import static org.hamcrest.Matchers.contains;
import static org.springframework.http.MediaType.APPLICATION_JSON;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.*;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.web.servlet.MockMvc;

@SpringBootTest
@AutoConfigureMockMvc
class BoardTest {
    @Autowired MockMvc mvc;
    @Autowired TaskRepository tasks;
    String task;

    @BeforeEach
    void startWithOneTask() {
        tasks.deleteAll();
        task = "/api/tasks/" + tasks.save(new Task("Plan")).getId();
    }

    @Test
    void createsTasksThatHaveATitle() throws Exception {
        mvc.perform(post("/api/tasks").contentType(APPLICATION_JSON).content("{\"title\":\"Ship\"}"))
                .andExpect(status().isCreated())
                .andExpect(jsonPath("$.status").value("TODO"));
        mvc.perform(post("/api/tasks").contentType(APPLICATION_JSON).content("{\"title\":\"\"}"))
                .andExpect(status().isBadRequest());
        mvc.perform(get("/api/tasks")).andExpect(jsonPath("$[*].title", contains("Plan", "Ship")));
    }

    @Test
    void movesAndCounts() throws Exception {
        mvc.perform(put(task + "/status").contentType(APPLICATION_JSON).content("{\"status\":\"DONE\"}"))
                .andExpect(jsonPath("$.status").value("DONE"));
        mvc.perform(get("/api/counts")).andExpect(content().json("{\"TODO\":0,\"DOING\":0,\"DONE\":1}"));
    }

    @Test
    void deletes() throws Exception {
        mvc.perform(get(task)).andExpect(jsonPath("$.title").value("Plan"));
        mvc.perform(delete(task)).andExpect(status().isNoContent());
        mvc.perform(get(task)).andExpect(status().isNotFound());
    }
}
