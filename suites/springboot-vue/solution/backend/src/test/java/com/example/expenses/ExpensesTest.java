package com.example.expenses;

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
import org.springframework.test.web.servlet.ResultActions;

@SpringBootTest
@AutoConfigureMockMvc
class ExpensesTest {
    @Autowired MockMvc mvc;
    @Autowired ExpenseRepository expenses;

    @BeforeEach
    void startEmpty() {
        expenses.deleteAll();
    }

    ResultActions spend(long cents, String category, String date) throws Exception {
        String json = "{\"description\":\"Thing\",\"cents\":%d,\"category\":\"%s\",\"date\":\"%s\"}";
        return mvc.perform(post("/api/expenses").contentType(APPLICATION_JSON).content(json.formatted(cents, category, date)));
    }

    @Test
    void listsValidExpensesLatestFirst() throws Exception {
        spend(100, "food", "2025-01-01").andExpect(status().isCreated());
        spend(200, "food", "2025-01-02").andExpect(jsonPath("$.description").value("Thing"));
        spend(0, "food", "2025-01-03").andExpect(status().isBadRequest());
        mvc.perform(get("/api/expenses")).andExpect(jsonPath("$[*].cents", contains(200, 100)));
    }

    @Test
    void sumsOneMonthByCategory() throws Exception {
        spend(100, "food", "2025-01-01");
        spend(250, "rent", "2025-01-31");
        spend(999, "food", "2025-02-01");
        mvc.perform(get("/api/summary?month=2025-01"))
                .andExpect(content().json("{\"totalCents\":350,\"byCategory\":{\"food\":100,\"rent\":250}}"));
    }

    @Test
    void deletes() throws Exception {
        spend(100, "food", "2025-01-01");
        String expense = "/api/expenses/" + expenses.findAll().get(0).getId();
        mvc.perform(delete(expense)).andExpect(status().isNoContent());
        mvc.perform(get(expense)).andExpect(status().isNotFound());
    }
}
