package org.spanwake.engine.internal.summary;

import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.text.Words;

/** The summed paths of some requests. */
public final class Tally implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The name of the part of a path that other requests own, whatever its state. */
    public static final String BLOCKED = "blocked by other requests";

    final long[] byState = new long[State.ALL.size()];
    final long[] blockedByState = new long[State.ALL.size()];
    final Map<Blame, Long> blames = new HashMap<>();
    long requests;
    long touchedByLoss;
    long flagged;

    /** Adds a request, but for its blames. */
    void add(Sums request) {
        for (int i = 0; i < byState.length; i++) {
            byState[i] += request.byState[i];
            blockedByState[i] += request.blockedByState[i];
        }
        requests++;
        touchedByLoss += request.lost ? 1 : 0;
        flagged += request.flagged ? 1 : 0;
    }

    void addAll(Tally other) {
        for (int i = 0; i < byState.length; i++) {
            byState[i] += other.byState[i];
            blockedByState[i] += other.blockedByState[i];
        }
        other.blames.forEach((blame, nanos) -> blames.merge(blame, nanos, Long::sum));
        requests += other.requests;
        touchedByLoss += other.touchedByLoss;
        flagged += other.flagged;
    }

    public long requests() {
        return requests;
    }

    /** How many of the requests have {@link SpanFlag#LOST_EVENTS}. */
    public long touchedByLoss() {
        return touchedByLoss;
    }

    /** How many have any {@link SpanFlag}. */
    public long flagged() {
        return flagged;
    }

    public long nanos() {
        return LongStream.of(byState).sum();
    }

    public long in(State state) {
        return byState[state.ordinal()];
    }

    public long blocked() {
        return LongStream.of(blockedByState).sum();
    }

    /** A total as the mean for one request. */
    public long each(long total) {
        return requests == 0 ? 0 : total / requests;
    }

    /** The time as a person would split it, largest first: {@link #BLOCKED}, and the rest by state. */
    public Map<String, Long> parts() {
        Map<String, Long> parts = new TreeMap<>(Map.of(BLOCKED, blocked()));
        State.ALL.forEach(state -> parts.put(Words.id(state), in(state) - blockedByState[state.ordinal()]));
        return largestFirst(parts);
    }

    public long blamedOn(Predicate<Blame> wanted) {
        return blames.entrySet().stream()
                .filter(e -> wanted.test(e.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** The culprits of a kind of delay, worst first. */
    public Map<String, Long> culprits(Delay delay) {
        Map<String, Long> culprits = new TreeMap<>();
        blames.forEach(
                (blame, nanos) -> culprits.merge(blame.culprit(), blame.delay() == delay ? nanos : 0, Long::sum));
        return largestFirst(culprits);
    }

    /** Leaves out what is not positive. */
    public static Map<String, Long> largestFirst(Map<String, Long> amounts) {
        Map<String, Long> sorted = new LinkedHashMap<>();
        amounts.entrySet().stream()
                .filter(entry -> entry.getValue() > 0)
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .forEach(entry -> sorted.put(entry.getKey(), entry.getValue()));
        return sorted;
    }
}
