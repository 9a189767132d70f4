package org.spanwake.engine.internal.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.text.Words;

/** Counts what was missing, skipped or repaired in a recording, and notes where the first few cases were. */
public final class Counters {
    /** How many cases of each counter are described. Files that were left out are named up to a far higher number. */
    private static final int MAX_NOTES = 5;

    private static final int MAX_OMISSIONS = 200;

    private record Note(Counter counter, String text) {}

    private final Map<Counter, Long> counts = new EnumMap<>(Counter.class);
    private final List<Note> notes = new ArrayList<>();

    public void raise(Counter counter) {
        raise(counter, 1);
    }

    /** Several threads may call this at once. */
    public void raise(Counter counter, long amount) {
        if (amount > 0) {
            synchronized (counts) {
                counts.merge(counter, amount, Long::sum);
            }
        }
    }

    public void raise(Counter counter, String place) {
        raise(counter);
        note(new Note(counter, place));
    }

    public void addAll(Counters other) {
        other.counts.forEach(this::raise);
        other.notes.forEach(this::note);
    }

    private void note(Note note) {
        if (notes(note.counter).size() < (note.counter.isOmission() ? MAX_OMISSIONS : MAX_NOTES)
                && !notes.contains(note)) {
            notes.add(note);
        }
    }

    public void rewriteNotes(UnaryOperator<String> change) {
        notes.replaceAll(note -> new Note(note.counter, change.apply(note.text)));
    }

    public long get(Counter counter) {
        return counts.getOrDefault(counter, 0L);
    }

    public boolean hasDataLoss() {
        return counts.keySet().stream().anyMatch(Counter::isDataLoss);
    }

    public Map<Counter, Long> raised() {
        return Collections.unmodifiableMap(counts);
    }

    public List<String> notes() {
        return notes.stream().map(Note::text).toList();
    }

    public List<String> notes(Counter counter) {
        return notes.stream()
                .filter(note -> note.counter == counter)
                .map(Note::text)
                .toList();
    }

    /** A line for each raised counter and each note. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        counts.forEach((c, n) -> lines.add(Words.id(c) + " = " + Words.number(n) + ": " + c.description()));
        lines.addAll(notes());
        return lines;
    }

    public void save(Row row) {
        row.putRows(
                "raised",
                counts.keySet(),
                (counter, to) -> to.put("name", counter.name()).put("count", get(counter)));
        row.putRows(
                "note",
                notes,
                (note, to) -> to.put("counter", note.counter.name()).put("text", note.text));
    }

    public static Counters load(Row row) {
        Counters counters = new Counters();
        row.rows("raised", from -> counters.counts.put(Counter.valueOf(from.text("name")), from.number("count")));
        counters.notes.addAll(
                row.rows("note", from -> new Note(Counter.valueOf(from.text("counter")), from.text("text"))));
        return counters;
    }
}
