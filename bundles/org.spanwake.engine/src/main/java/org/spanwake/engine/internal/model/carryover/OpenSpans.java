package org.spanwake.engine.internal.model.carryover;

import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/** The spans that had not ended when a window did, so that a later window which has only their ends can name them. */
public final class OpenSpans {
    /** The spans of a process that was killed never end, so the oldest make room. */
    private static final int MOST = 50_000;

    private record Key(TraceId trace, long id) {}

    private record Start(long time, long parent, String service, String operation, boolean hasEnded) {
        Start ended() {
            return new Start(time, parent, service, operation, true);
        }
    }

    private final Map<Key, Start> starts = new LinkedHashMap<>();
    private final Set<Key> completed = new HashSet<>();

    /** Whether a span began in an earlier window, and had not ended before the latest. */
    public boolean contains(TraceId trace, long id) {
        return starts.containsKey(new Key(trace, id));
    }

    /** Whether the latest window had only a span's end. */
    public boolean wasCompleted(TraceId trace, long id) {
        return completed.contains(new Key(trace, id));
    }

    /** Gives a window's spans the starts that it lacks, and takes note of those that it leaves open. */
    public void complete(Spans spans) {
        completed.clear();
        for (Iterator<Map.Entry<Key, Start>> known = starts.entrySet().iterator(); known.hasNext(); ) {
            Map.Entry<Key, Start> entry = known.next();
            Key key = entry.getKey();
            int span = spans.find(key.trace.high(), key.trace.low(), key.id);
            if (span != Spans.NONE && !spans.has(span, SpanFlag.NO_END)) {
                entry.setValue(entry.getValue().ended());
                complete(spans, span, entry.getValue());
            } else if (entry.getValue().hasEnded) {
                known.remove();
            }
        }
        for (int span = 0; span < spans.size(); span++) {
            if (spans.has(span, SpanFlag.NO_END)) {
                add(spans, span);
            }
        }
    }

    private void complete(Spans spans, int span, Start start) {
        if (spans.has(span, SpanFlag.NO_START) && start.time <= spans.end(span)) {
            spans.setTimes(span, start.time, spans.end(span));
            spans.setParent(span, start.parent);
            // An end may give the span's final name.
            spans.setNames(span, start.service, spans.operation(span).equals(Spans.UNNAMED) ? start.operation : "");
            spans.flag(span, SpanFlag.NO_START, false);
            spans.flag(span, SpanFlag.OUTSIDE_KERNEL_TRACE, true);
            completed.add(new Key(spans.trace(span), spans.id(span)));
        }
    }

    private void add(Spans spans, int span) {
        starts.put(
                new Key(spans.trace(span), spans.id(span)),
                new Start(spans.start(span), spans.parent(span), spans.service(span), spans.operation(span), false));
        if (starts.size() > MOST) {
            starts.remove(starts.keySet().iterator().next());
        }
    }
}
