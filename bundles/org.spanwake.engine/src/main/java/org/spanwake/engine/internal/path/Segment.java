package org.spanwake.engine.internal.path;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;

/**
 * One interval of a span's critical path, in which nothing that outputs report changes.
 *
 * @param lane the thread that the path is on; null where the span has no known thread
 * @param owner the span that this thread works for, or {@link Spans#NONE}
 * @param link the wait that took the path off the span's own thread; null while it is on it
 * @param uncertain whether the path has passed through a wait for a lock or a queue that is not proven
 * @param pause the kind of a JVM's pause that it has passed through, or the empty string
 * @param behind the span of the other request that has what it waits for, or {@link Spans#NONE}
 */
public record Segment(
        long start,
        long end,
        State state,
        @Nullable Lane lane,
        int owner,
        boolean blockedByRequest,
        @Nullable Link link,
        boolean uncertain,
        String pause,
        StateDetail stateDetail,
        Blame blame,
        int behind)
        implements PathInterval {
    public Cause cause() {
        return blame.cause();
    }

    public String detail() {
        return Stream.of(stateDetail.text(), pause, uncertain && state != State.UNKNOWN ? uncertaintyText() : "")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }

    private String uncertaintyText() {
        return link != null && link.kind() == Wait.QUEUE && link.uncertain()
                ? "the request may not have been ready to go on yet"
                : "the lock's holder is uncertain";
    }

    /** Whether the next segment reports the same as this one, so that the two can be joined. */
    boolean canJoin(Segment next) {
        return state == next.state
                && lane == next.lane
                && owner == next.owner
                && uncertain == next.uncertain
                && pause.equals(next.pause)
                && waitKind().equals(next.waitKind())
                && resource().equals(next.resource())
                && stateDetail.equals(next.stateDetail)
                && blame.equals(next.blame)
                && behind == next.behind;
    }

    Segment withEnd(long newEnd) {
        return new Segment(
                start,
                newEnd,
                state,
                lane,
                owner,
                blockedByRequest,
                link,
                uncertain,
                pause,
                stateDetail,
                blame,
                behind);
    }
}
