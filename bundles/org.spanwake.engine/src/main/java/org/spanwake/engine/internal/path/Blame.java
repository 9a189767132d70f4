package org.spanwake.engine.internal.path;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Why a request spent a stretch of its time.
 *
 * @param direct what it waited for itself
 * @param holder the operation of the request that had that resource, or else the thread; empty if there is none
 * @param beneath what the holder or the dependency was doing meanwhile; null if the request waited for neither
 */
public record Blame(Reason direct, String holder, @Nullable Reason beneath) implements Serializable {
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
}
