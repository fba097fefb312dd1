package com.example.habits;

public record Habit(long id, String name) {}
