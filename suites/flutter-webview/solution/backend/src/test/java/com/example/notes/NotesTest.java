package com.example.notes;

import static org.hamcrest.Matchers.*;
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
class NotesTest {
    @Autowired MockMvc mvc;
    @Autowired NoteStore store;
    long id;

    @BeforeEach
    void startWithOneNote() {
        store.all().forEach(note -> store.remove(note.id()));
        id = store.add(new NoteDraft("Tea <hot>", "Oolong")).id();
    }

    @Test
    void createsNotesThatHaveATitle() throws Exception {
        mvc.perform(post("/api/notes").contentType(APPLICATION_JSON).content("{\"title\":\"Milk\"}"))
                .andExpect(status().isCreated())
                .andExpect(jsonPath("$.body").value(""));
        mvc.perform(post("/api/notes").contentType(APPLICATION_JSON).content("{\"title\":\" \"}"))
                .andExpect(status().isBadRequest());
        mvc.perform(get("/api/notes")).andExpect(jsonPath("$[*].title", contains("Tea <hot>", "Milk")));
    }

    @Test
    void replacesAndDeletes() throws Exception {
        mvc.perform(put("/api/notes/" + id).contentType(APPLICATION_JSON).content("{\"title\":\"Coffee\"}"));
        mvc.perform(get("/api/notes/" + id)).andExpect(jsonPath("$.title").value("Coffee"));
        mvc.perform(delete("/api/notes/" + id)).andExpect(status().isNoContent());
        mvc.perform(get("/api/notes/" + id)).andExpect(status().isNotFound());
    }

    @Test
    void searchesTitlesAndBodiesInAnyCase() throws Exception {
        mvc.perform(get("/api/search?q=TEA")).andExpect(jsonPath("$", hasSize(1)));
        mvc.perform(get("/api/search?q=oolong")).andExpect(jsonPath("$", hasSize(1)));
        mvc.perform(get("/api/search?q=milk")).andExpect(jsonPath("$", hasSize(0)));
    }

    @Test
    void rendersPagesWithEscapedText() throws Exception {
        mvc.perform(post("/notes").param("title", "Milk")).andExpect(redirectedUrl("/notes"));
        mvc.perform(get("/notes")).andExpect(content().string(stringContainsInOrder("Tea &lt;hot&gt;", "Milk")));
        mvc.perform(get("/notes/" + id)).andExpect(content().string(containsString("Oolong")));
    }
}
