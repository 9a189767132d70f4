package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * The span that a piece of a request's path delays most directly: the last of the request's own spans that the path
 * passed through. The spans above that one have the same wait on their paths, and outputs show it only once.
 *
 * @param link the wait that took the path on from that span's thread; null while the path is on that thread
 */
public record WaitingSpan(int span, @Nullable Link link) {
    /** Finds the waiting span of a cursor's pieces. It caches each hop's answer, as a queue can have hundreds. */
    public static final class Finder {
        /** The answer for one hop. It is valid while the cursor stays in that frame and no thread changes its span. */
        private record CachedAnswer(long serial, long until, WaitingSpan waiting) {}

        private final List<CachedAnswer> byHop = new ArrayList<>();

        /** The waiting span of the cursor's current piece. */
        public WaitingSpan find(PathCursor cursor) {
            if (isOwn(cursor.owner(), cursor)) {
                return new WaitingSpan(cursor.owner(), null);
            }
            return cursor.hops() == 0 ? new WaitingSpan(cursor.span(), null) : behind(cursor, cursor.hops());
        }

        /** The waiting span of a piece that is so many hops away, and whose thread does not work for the request. */
        public WaitingSpan behind(PathCursor cursor, int hops) {
            int validHops = Math.min(byHop.size(), hops);
            while (validHops > 0
                    && (byHop.get(validHops - 1).serial() != cursor.stack().atHop(validHops).serial
                            || byHop.get(validHops - 1).until() <= cursor.start())) {
                validHops--;
            }
            byHop.subList(validHops, byHop.size()).clear();
            for (int hop = validHops; hop < hops; hop++) {
                byHop.add(answerAfter(cursor, hop));
            }
            return byHop.get(hops - 1).waiting();
        }

        private CachedAnswer answerAfter(PathCursor cursor, int hop) {
            WaitingSpan waiting = hop == 0
                    ? new WaitingSpan(cursor.span(), cursor.link(1))
                    : byHop.get(hop - 1).waiting();
            long until = hop == 0 ? Long.MAX_VALUE : byHop.get(hop - 1).until();
            if (cursor.laneAt(hop).isThread()) {
                Timeline owners = cursor.laneAt(hop).owners();
                int entry = owners.entryAt(cursor.start());
                until = Math.min(until, owners.end(entry));
                if (isOwn(owners.first(entry), cursor)) {
                    waiting = new WaitingSpan(owners.first(entry), cursor.link(hop + 1));
                }
            }
            return new CachedAnswer(cursor.stack().atHop(hop + 1).serial, until, waiting);
        }
    }

    /** Whether a span is the one that a cursor walks, or lies below it. */
    public static boolean isOwn(int span, PathCursor cursor) {
        return span != Spans.NONE
                && (span == cursor.span() || cursor.graph().tree().isBelow(span, cursor.span()));
    }
}
