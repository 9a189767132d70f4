package org.spanwake.engine.internal.summary;

import java.io.Serializable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.Delay;

/** The summed paths of some requests. */
public final class Tally implements Serializable {
    private static final long serialVersionUID = 1L;

    final long[] byState = new long[State.ALL.size()];
    long blocked;
    final Map<Blame, Long> blames = new HashMap<>();
    long requests;
    long touchedByLoss;
    long flagged;

    /** Adds a request, but for its blames. */
    void add(Sums request) {
        for (int i = 0; i < byState.length; i++) {
            byState[i] += request.byState[i];
        }
        blocked += request.blocked;
        requests++;
        touchedByLoss += request.lost ? 1 : 0;
        flagged += request.flagged ? 1 : 0;
    }

    void addAll(Tally other) {
        for (int i = 0; i < byState.length; i++) {
            byState[i] += other.byState[i];
        }
        blocked += other.blocked;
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

    public long in(Cause cause) {
        return blamedOn(blame -> blame.cause() == cause);
    }

    /** On threads that worked for another trace. */
    public long blocked() {
        return blocked;
    }

    /** A total as the mean for one request. */
    public long each(long total) {
        return requests == 0 ? 0 : total / requests;
    }

    /**
     * The time by the label of its cause, largest first. What is inferred to be some span's goes by that span's name.
     */
    public Map<String, Long> parts() {
        return by(
                blame -> true,
                blame -> blame.delay() == Delay.OWN_TIME
                        ? "in " + blame.culprit()
                        : blame.cause().label());
    }

    public long blamedOn(Predicate<Blame> wanted) {
        return blames.entrySet().stream()
                .filter(e -> wanted.test(e.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** The time of some blames by a name, largest first. */
    public Map<String, Long> by(Predicate<Blame> wanted, Function<Blame, String> name) {
        Map<String, Long> amounts = new TreeMap<>();
        blames.forEach((blame, nanos) -> {
            if (wanted.test(blame)) {
                amounts.merge(name.apply(blame), nanos, Long::sum);
            }
        });
        return largestFirst(amounts);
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
