package org.spanwake.engine.internal.analysis.summary;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.totals.Amounts;
import org.spanwake.engine.internal.totals.StateTotals;

/** Totals the paths of a group of requests, such as the slow ones of an operation. */
public final class GroupTotals extends StateTotals {
    private final Map<Blame, Long> blames = new HashMap<>();
    private long requests;
    private long touchedByLoss;
    private long flagged;

    /** Adds a request's states and flags. The caller adds its blames. */
    void addRequest(StateTotals request, int flags) {
        addStates(request);
        requests++;
        touchedByLoss += (flags & SpanFlag.LOST_EVENTS.bit()) != 0 ? 1 : 0;
        flagged += flags != 0 ? 1 : 0;
    }

    public void add(Blame blame, long nanos) {
        blames.merge(blame, nanos, Long::sum);
    }

    void addAll(GroupTotals other) {
        addStates(other);
        other.blames.forEach(this::add);
        requests += other.requests;
        touchedByLoss += other.touchedByLoss;
        flagged += other.flagged;
    }

    void save(Row row) {
        row.put("requests", requests).put("touched_by_loss", touchedByLoss).put("flagged", flagged);
        saveStates(row);
        row.putRows(
                "blame", blames.entrySet(), (blamed, to) -> blamed.getKey().save(to.put("nanos", blamed.getValue())));
    }

    static GroupTotals load(Row row) {
        GroupTotals totals = new GroupTotals();
        totals.loadStates(row);
        totals.requests = row.number("requests");
        totals.touchedByLoss = row.number("touched_by_loss");
        totals.flagged = row.number("flagged");
        row.rows("blame", from -> totals.blames.put(Blame.load(from), from.number("nanos")));
        return totals;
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

    public long in(Cause cause) {
        return blamedOn(blame -> blame.cause() == cause);
    }

    public long meanPerRequest(long total) {
        return requests == 0 ? 0 : total / requests;
    }

    /** The mean duration of a request. */
    public long mean() {
        return meanPerRequest(nanos());
    }

    /** The time by the label of its cause, largest first. On inferred paths, a span's own time goes by its name. */
    public Map<String, Long> parts() {
        return by(
                blame -> true,
                blame -> blame.delay() == Delay.OWN_TIME
                        ? "in " + blame.culprit()
                        : blame.cause().label());
    }

    public long blamedOn(Predicate<Blame> wanted) {
        return blames.entrySet().stream()
                .filter(entry -> wanted.test(entry.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    /** The time of the wanted blames, grouped by a name, largest first. */
    public Map<String, Long> by(Predicate<Blame> wanted, Function<Blame, String> name) {
        Map<String, Long> amounts = new TreeMap<>();
        blames.forEach((blame, nanos) -> {
            if (wanted.test(blame)) {
                amounts.merge(name.apply(blame), nanos, Long::sum);
            }
        });
        return Amounts.largestFirst(amounts);
    }
}
