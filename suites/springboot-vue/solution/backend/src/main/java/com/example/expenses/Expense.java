package com.example.expenses;

import jakarta.persistence.*;
import java.time.LocalDate;

@Entity
public class Expense {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private Long id;

    private String description;
    private long cents;
    private String category;
    private LocalDate date;

    protected Expense() {}

    public Expense(String description, long cents, String category, LocalDate date) {
        this.description = description;
        this.cents = cents;
        this.category = category;
        this.date = date;
    }

    public Long getId() {
        return id;
    }

    public String getDescription() {
        return description;
    }

    public long getCents() {
        return cents;
    }

    public String getCategory() {
        return category;
    }

    public LocalDate getDate() {
        return date;
    }
}
