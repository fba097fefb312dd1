package com.example.todo;

import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.*;

@Controller
@RequestMapping("/todos")
public class PageController {
    private final TodoRepository todos;

    public PageController(TodoRepository todos) {
        this.todos = todos;
    }

    @GetMapping
    public String list(Model model) {
        model.addAttribute("todos", todos.all());
        return "todos";
    }

    @PostMapping
    public String create(@RequestParam String title) {
        todos.add(title);
        return "redirect:/todos";
    }
}
