package com.example.notes;

import java.util.List;
import java.util.Locale;
import org.springframework.web.bind.annotation.*;

@RestController
public class SearchController {
    private final NoteStore store;

    public SearchController(NoteStore store) {
        this.store = store;
    }

    @GetMapping("/api/search")
    public List<Note> search(@RequestParam String q) {
        return store.all().stream().filter(note -> holds(note.title(), q) || holds(note.body(), q)).toList();
    }

    private static boolean holds(String text, String part) {
        return text.toLowerCase(Locale.ROOT).contains(part.toLowerCase(Locale.ROOT));
    }
}
