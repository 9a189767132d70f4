package org.spanwake.engine.internal.summary;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.spanwake.engine.internal.path.Blame;

/** For each {@link Blame#plain} blame, the few requests that it cost most. */
public final class Examples implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final int KEPT = 3;

    private record Example(int request, long nanos) implements Serializable {}

    private static final Comparator<Example> WORST_FIRST =
            Comparator.comparingLong(Example::nanos).reversed().thenComparingInt(Example::request);

    private final Map<Blame, List<Example>> worst = new HashMap<>();

    /** Returns the least time with which a further request could be kept. */
    long offer(Blame blame, int request, long nanos) {
        List<Example> kept = worst.computeIfAbsent(blame, b -> new ArrayList<>());
        if (kept.size() < KEPT || nanos >= kept.get(KEPT - 1).nanos()) {
            kept.add(new Example(request, nanos));
            kept.sort(WORST_FIRST);
            kept.subList(Math.min(KEPT, kept.size()), kept.size()).clear();
        }
        return kept.size() < KEPT ? 0 : kept.get(KEPT - 1).nanos();
    }

    void addAll(Examples other) {
        other.worst.forEach((blame, kept) -> kept.forEach(e -> offer(blame, e.request(), e.nanos())));
    }

    public List<Integer> of(Predicate<Blame> wanted) {
        return worst.entrySet().stream()
                .filter(entry -> wanted.test(entry.getKey()))
                .flatMap(entry -> entry.getValue().stream())
                .sorted(WORST_FIRST)
                .map(Example::request)
                .distinct()
                .limit(KEPT)
                .toList();
    }
}
