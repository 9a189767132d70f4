package org.spanwake.engine.internal.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.text.Words;

/** Counts what was missing, skipped or repaired in a recording, and notes where the first few cases were. */
public final class Counters {
    private static final int MAX_NOTES = 10;

    private final Map<Counter, Long> counts = new EnumMap<>(Counter.class);
    private final List<String> notes = new ArrayList<>();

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
        note(place);
    }

    public void addAll(Counters other) {
        other.counts.forEach(this::raise);
        other.notes.forEach(this::note);
    }

    private void note(String place) {
        if (notes.size() < MAX_NOTES) {
            notes.add(place);
        }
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
        return Collections.unmodifiableList(notes);
    }

    /** A line for each raised counter and each note. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        counts.forEach((c, n) -> lines.add(Words.id(c) + " = " + Words.number(n) + ": " + c.description()));
        lines.addAll(notes);
        return lines;
    }

    public void save(Row row) {
        row.putRows(
                "raised",
                counts.keySet(),
                (counter, to) -> to.put("name", counter.name()).put("count", get(counter)));
        row.putTexts("note", notes);
    }

    public static Counters load(Row row) {
        Counters counters = new Counters();
        row.rows("raised", from -> counters.counts.put(Counter.valueOf(from.text("name")), from.number("count")));
        counters.notes.addAll(row.texts("note"));
        return counters;
    }
}
