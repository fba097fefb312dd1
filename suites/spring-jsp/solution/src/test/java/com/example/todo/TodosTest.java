package com.example.todo;

import static org.hamcrest.Matchers.*;
import static org.springframework.http.MediaType.APPLICATION_JSON;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.*;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.junit.jupiter.web.SpringJUnitWebConfig;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.WebApplicationContext;

@SpringJUnitWebConfig(WebConfig.class)
class TodosTest {
    MockMvc mvc;
    String todo;

    @BeforeEach
    void startWithOneTodo(WebApplicationContext context, @Autowired TodoRepository todos) {
        mvc = MockMvcBuilders.webAppContextSetup(context).build();
        todos.all().forEach(old -> todos.remove(old.id()));
        todo = "/api/todos/" + todos.add("Plan").id();
    }

    @Test
    void createsTodosThatHaveATitle() throws Exception {
        mvc.perform(post("/api/todos").contentType(APPLICATION_JSON).content("{\"title\":\"Ship\"}"))
                .andExpect(status().isCreated());
        mvc.perform(post("/api/todos").contentType(APPLICATION_JSON).content("{}")).andExpect(status().isBadRequest());
        mvc.perform(get("/api/todos")).andExpect(jsonPath("$[*].title", contains("Plan", "Ship")));
    }

    @Test
    void togglesAndCounts() throws Exception {
        mvc.perform(post(todo + "/toggle")).andExpect(jsonPath("$.done").value(true));
        mvc.perform(get("/api/progress"))
                .andExpect(jsonPath("$.open").value(0))
                .andExpect(jsonPath("$.done").value(1));
    }

    @Test
    void deletes() throws Exception {
        mvc.perform(get(todo)).andExpect(jsonPath("$.title").value("Plan"));
        mvc.perform(delete(todo)).andExpect(status().isNoContent());
        mvc.perform(get(todo)).andExpect(status().isNotFound());
    }

    @Test
    void addsThroughTheFormAndListsOnThePage() throws Exception {
        mvc.perform(post("/todos").param("title", "Ship")).andExpect(redirectedUrl("/todos"));
        mvc.perform(get("/todos"))
                .andExpect(forwardedUrl("/WEB-INF/views/todos.jsp"))
                .andExpect(model().attribute("todos", hasSize(2)));
    }
}
