package org.spanwake.engine.internal.model.spans;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.TextColumn;

/** The lines that spans logged. Those of an index are read only when they are asked for. */
final class SpanLogs {
    private final Map<Integer, List<Spans.Log>> added = new HashMap<>();

    // The stored lines, in the order of their spans.
    private final IntColumn spans;
    private final LongColumn times;
    private final TextColumn texts;

    /** Loads the lines of an index, or starts with none for null. */
    SpanLogs(@Nullable Row stored) {
        spans = stored == null ? new IntColumn() : stored.ints("span");
        times = stored == null ? new LongColumn() : stored.longs("time");
        texts = stored == null ? new TextColumn() : stored.textColumn("text");
    }

    void save(Row row) {
        SpanLogs columns = new SpanLogs(null);
        logged().sorted()
                .forEach(span -> of(span).forEach(log -> {
                    columns.spans.add(span);
                    columns.times.add(log.time());
                    columns.texts.add(log.text());
                }));
        row.put("span", columns.spans).put("time", columns.times).put("text", columns.texts);
    }

    void add(int span, Spans.Log log) {
        added.computeIfAbsent(span, unused -> new ArrayList<>(1)).add(log);
    }

    List<Spans.Log> of(int span) {
        if (spans.size() == 0) {
            return added.getOrDefault(span, List.of());
        }
        List<Spans.Log> logs = new ArrayList<>();
        for (int line = Sorted.floor(spans.size(), spans::get, span - 1L) + 1;
                line < spans.size() && spans.get(line) == span;
                line++) {
            logs.add(new Spans.Log(times.get(line), texts.get(line)));
        }
        return logs;
    }

    /** The spans that have lines, in no order. */
    IntStream logged() {
        return spans.size() == 0
                ? added.keySet().stream().mapToInt(Integer::intValue)
                : spans.stream().distinct();
    }
}
