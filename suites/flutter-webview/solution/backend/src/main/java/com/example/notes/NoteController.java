package com.example.notes;

import jakarta.validation.Valid;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("/api/notes")
public class NoteController {
    private final NoteStore store;

    public NoteController(NoteStore store) {
        this.store = store;
    }

    @GetMapping
    public List<Note> list() {
        return store.all();
    }

    @GetMapping("/{id}")
    public Note get(@PathVariable long id) {
        return store.get(id);
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    public Note create(@Valid @RequestBody NoteDraft draft) {
        return store.add(draft);
    }

    @PutMapping("/{id}")
    public Note replace(@PathVariable long id, @Valid @RequestBody NoteDraft draft) {
        return store.replace(id, draft);
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    public void delete(@PathVariable long id) {
        store.remove(id);
    }
}
