package org.spanwake.engine.internal.calls;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.spanwake.engine.internal.summary.Bands;
import org.spanwake.engine.internal.summary.Operation;

/** The time that requests' critical paths spend in something. */
public final class Cost {
    private static final int EXAMPLES = 3;

    /** The part of it in one operation. */
    public static final class Part {
        private long nanos;
        private long slow;
        private long typical;
        private long requests;
        private long latency;

        public long nanos() {
            return nanos;
        }

        /** In the operation's slow requests. */
        public long slow() {
            return slow;
        }

        /** In its typical ones. */
        public long typical() {
            return typical;
        }

        /** How many of its requests spend any time so. */
        public long requests() {
            return requests;
        }

        /** The sum of those requests' durations. */
        public long latency() {
            return latency;
        }
    }

    private record Example(int request, long nanos) {}

    private final Map<Operation, Part> parts = new LinkedHashMap<>();
    private final List<Example> worst = new ArrayList<>();

    void add(Operation operation, int rank, int request, long nanos) {
        Bands bands = new Bands(operation.durations().size());
        Part part = parts.computeIfAbsent(operation, key -> new Part());
        part.nanos += nanos;
        part.slow += bands.isSlow(rank) ? nanos : 0;
        part.typical += bands.isTypical(rank) ? nanos : 0;
        part.requests++;
        part.latency += operation.durations().get(rank);
        if (worst.size() == EXAMPLES && nanos <= worst.get(EXAMPLES - 1).nanos()) {
            return;
        }
        worst.add(new Example(request, nanos));
        worst.sort(Comparator.comparingLong(example -> -example.nanos()));
        worst.subList(Math.min(EXAMPLES, worst.size()), worst.size()).clear();
    }

    public Map<Operation, Part> parts() {
        return parts;
    }

    public long sum(ToLongFunction<Part> amount) {
        return parts.values().stream().mapToLong(amount).sum();
    }

    /** The roots of the requests that it cost most. */
    public List<Integer> examples() {
        return worst.stream().map(Example::request).toList();
    }
}
