package com.example.board;

import jakarta.persistence.*;

@Entity
public class Task {
    public enum Status { TODO, DOING, DONE }

    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private Long id;

    private String title;

    @Enumerated(EnumType.STRING)
    private Status status = Status.TODO;

    protected Task() {}

    public Task(String title) {
        this.title = title;
    }

    public Long getId() {
        return id;
    }

    public String getTitle() {
        return title;
    }

    public Status getStatus() {
        return status;
    }

    public void moveTo(Status status) {
        this.status = status;
    }
}
