package org.spanwake.engine.internal.path;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.Row;

/**
 * Why a request spent a part of its time: its direct cause, who held that, and the underlying cause.
 *
 * @param direct what it waited for itself
 * @param holder the operation of the request that had that resource, or else the thread; empty if there is none
 * @param underlying what the holder or the dependency was doing meanwhile; null if the request waited for neither
 * @param site where in the code it waited. Only a summary's blames say that
 */
public record Blame(Reason direct, String holder, @Nullable Reason underlying, Site site) {
    /** How the name of a holder begins if it is a thread with no span. */
    static final String THREAD_PREFIX = "the thread ";

    Blame at(Site other) {
        return new Blame(direct, holder, underlying, other);
    }

    public boolean isHeldWithoutSpan() {
        return holder.startsWith(THREAD_PREFIX);
    }

    public Delay delay() {
        return direct.delay();
    }

    public Cause cause() {
        return delay().cause();
    }

    public String culprit() {
        return direct.culprit();
    }

    public String detail() {
        return direct.detail();
    }

    /** A copy with only the delay and the culprit. */
    public Blame plain() {
        return new Blame(new Reason(delay(), culprit(), ""), "", null, Site.NONE);
    }

    public void save(Row row) {
        List<Reason> reasons = underlying == null ? List.of(direct) : List.of(direct, underlying);
        row.put("holder", holder).putRows("reason", reasons, Reason::save);
        site.save(row.nested("site"));
    }

    public static Blame load(Row row) {
        List<Reason> reasons = row.rows("reason", Reason::load);
        return new Blame(
                reasons.get(0),
                row.text("holder"),
                reasons.size() > 1 ? reasons.get(1) : null,
                Site.load(row.nested("site")));
    }
}
