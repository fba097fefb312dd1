package com.example.notes;

import jakarta.validation.Valid;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.*;

@Controller
@RequestMapping("/notes")
public class PageController {
    private final NoteStore store;

    public PageController(NoteStore store) {
        this.store = store;
    }

    @GetMapping
    public String list(Model model) {
        model.addAttribute("notes", store.all());
        return "list";
    }

    @GetMapping("/{id}")
    public String show(@PathVariable long id, Model model) {
        model.addAttribute("note", store.get(id));
        return "note";
    }

    @PostMapping
    public String create(@Valid NoteDraft draft) {
        store.add(draft);
        return "redirect:/notes";
    }
}
