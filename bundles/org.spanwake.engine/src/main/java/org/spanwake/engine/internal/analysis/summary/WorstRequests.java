package org.spanwake.engine.internal.analysis.summary;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.spanwake.engine.internal.store.Row;

/** Keeps the few requests that something cost most, as examples for a finding. */
public final class WorstRequests {
    private static final int KEPT = 3;

    private record Example(int request, long nanos) {}

    private final List<Example> worstFirst = new ArrayList<>();

    public void offer(int request, long nanos) {
        if (worstFirst.size() < KEPT || beatsLast(request, nanos)) {
            worstFirst.removeIf(example -> example.request() == request && example.nanos() <= nanos);
            if (!requests().contains(request)) {
                worstFirst.add(new Example(request, nanos));
            }
            worstFirst.sort(Comparator.comparingLong(Example::nanos).reversed().thenComparingInt(Example::request));
            if (worstFirst.size() > KEPT) {
                worstFirst.remove(KEPT);
            }
        }
    }

    private boolean beatsLast(int request, long nanos) {
        Example last = worstFirst.get(KEPT - 1);
        return nanos > last.nanos() || (nanos == last.nanos() && request < last.request());
    }

    /** Offers another's requests, and returns this. */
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
                (kept, to) -> to.put("root", kept.request).put("nanos", kept.nanos));
    }

    static WorstRequests load(Row row) {
        WorstRequests worst = new WorstRequests();
        worst.worstFirst.addAll(row.rows("request", from -> new Example(from.integer("root"), from.number("nanos"))));
        return worst;
    }
}
