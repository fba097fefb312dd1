package com.example.notes;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;
import org.springframework.web.server.ResponseStatusException;

@Service
public class NoteStore {
    private final Map<Long, Note> notes = new TreeMap<>();
    private long lastId;

    public synchronized List<Note> all() {
        return List.copyOf(notes.values());
    }

    public synchronized Note get(long id) {
        Note note = notes.get(id);
        if (note == null) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND);
        }
        return note;
    }

    public synchronized Note add(NoteDraft draft) {
        return put(++lastId, draft);
    }

    public synchronized Note replace(long id, NoteDraft draft) {
        return put(get(id).id(), draft);
    }

    public synchronized void remove(long id) {
        notes.remove(get(id).id());
    }

    private Note put(long id, NoteDraft draft) {
        Note note = new Note(id, draft.title(), draft.body());
        notes.put(id, note);
        return note;
    }
}
