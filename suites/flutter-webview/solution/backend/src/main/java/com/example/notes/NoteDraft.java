package com.example.notes;

import jakarta.validation.constraints.NotBlank;

public record NoteDraft(@NotBlank String title, String body) {
    public NoteDraft {
        body = body == null ? "" : body;
    }
}
