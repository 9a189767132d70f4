package org.spanwake.engine.internal.analysis.summary;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.spanwake.engine.internal.store.Row;

/** The few requests that something cost most. */
public final class WorstRequests {
    private static final int KEPT = 3;

    private record Example(int request, long nanos) {}

    private final List<Example> worstFirst = new ArrayList<>();

    public void offer(int request, long nanos) {
        if (worstFirst.size() < KEPT || nanos >= worstFirst.get(KEPT - 1).nanos()) {
            worstFirst.removeIf(example -> example.request() == request && example.nanos() <= nanos);
            if (!requests().contains(request)) {
                worstFirst.add(new Example(request, nanos));
            }
            worstFirst.sort(Comparator.comparingLong(Example::nanos).reversed().thenComparingInt(Example::request));
            worstFirst
                    .subList(Math.min(KEPT, worstFirst.size()), worstFirst.size())
                    .clear();
        }
    }

    /** Returns this. */
    WorstRequests addAll(WorstRequests other) {
        other.worstFirst.forEach(example -> offer(example.request(), example.nanos()));
        return this;
    }

    /** Their roots, the worst first. */
    public List<Integer> requests() {
        return worstFirst.stream().map(Example::request).toList();
    }

    void save(Row row) {
        row.putRows(
                "request",
                worstFirst,
                (example, to) -> to.put("root", example.request()).put("nanos", example.nanos()));
    }

    static WorstRequests load(Row row) {
        WorstRequests worst = new WorstRequests();
        worst.worstFirst.addAll(row.rows("request", from -> new Example(from.integer("root"), from.number("nanos"))));
        return worst;
    }
}
