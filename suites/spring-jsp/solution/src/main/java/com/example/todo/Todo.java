package com.example.todo;

public record Todo(long id, String title, boolean done) {}
