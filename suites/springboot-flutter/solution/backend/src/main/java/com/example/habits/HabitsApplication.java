package com.example.habits;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class HabitsApplication {
    public static void main(String[] args) {
        SpringApplication.run(HabitsApplication.class, args);
    }
}
