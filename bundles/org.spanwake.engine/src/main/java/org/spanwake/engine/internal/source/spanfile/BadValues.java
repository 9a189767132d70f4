package org.spanwake.engine.internal.source.spanfile;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.FileSpan;

/** Reads the values that a span can do without. One that is wrong is left out and noted, and its span is kept. */
final class BadValues {
    private final List<String> reasons = new ArrayList<>();

    <T> T orElse(Supplier<T> reader, T fallback) {
        try {
            return reader.get();
        } catch (BadRecordException e) {
            note(String.valueOf(e.getMessage()));
            return fallback;
        }
    }

    void note(String reason) {
        reasons.add(reason);
    }

    String text(JsonRecord owner, String key) {
        return orElse(() -> owner.text(key), "");
    }

    JsonRecord object(JsonRecord owner, String key) {
        return orElse(() -> owner.object(key), JsonRecord.EMPTY);
    }

    /** Reads a time or a duration as nanoseconds, or returns {@link FileSpan#NO_TIME}. */
    long time(JsonRecord owner, String key, long unit) {
        return orElse(() -> owner.time(key, unit), FileSpan.NO_TIME);
    }

    /** Converts the sound objects of an array. */
    <T> List<T> each(JsonRecord owner, String key, Function<JsonRecord, T> converter) {
        List<T> items = new ArrayList<>();
        for (JsonNode item : orElse(() -> owner.items(key), List.<JsonNode>of())) {
            orElse(() -> items.add(converter.apply(new JsonRecord(item))), false);
        }
        return items;
    }

    /** Returns what was wrong since the last call. */
    List<String> take() {
        List<String> taken = List.copyOf(reasons);
        reasons.clear();
        return taken;
    }
}
