package org.spanwake.engine.internal.path;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.Row;

/**
 * Why a request spent a stretch of its time.
 *
 * @param direct what it waited for itself
 * @param holder the operation of the request that had that resource, or else the thread; empty if there is none
 * @param beneath what the holder or the dependency was doing meanwhile; null if the request waited for neither
 */
public record Blame(Reason direct, String holder, @Nullable Reason beneath) {
    public Delay delay() {
        return direct.delay();
    }

    public Cause cause() {
        return delay().cause();
    }

    public String culprit() {
        return direct.culprit();
    }

    /** This with its delay and culprit alone. */
    public Blame plain() {
        return new Blame(new Reason(delay(), culprit(), ""), "", null);
    }

    public void save(Row row) {
        row.put("holder", holder)
                .putRows(
                        "reason",
                        Stream.of(direct, beneath).filter(Objects::nonNull).toList(),
                        (reason, to) -> to.put("delay", reason.delay().name())
                                .put("culprit", reason.culprit())
                                .put("detail", reason.detail()));
    }

    public static Blame load(Row row) {
        List<Reason> reasons = row.rows(
                "reason",
                from -> new Reason(Delay.valueOf(from.text("delay")), from.text("culprit"), from.text("detail")));
        return new Blame(reasons.get(0), row.text("holder"), reasons.size() > 1 ? reasons.get(1) : null);
    }
}
