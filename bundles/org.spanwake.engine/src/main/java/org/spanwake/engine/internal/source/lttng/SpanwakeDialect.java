package org.spanwake.engine.internal.source.lttng;

import java.util.List;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.kernel.Transition;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.source.UserThreadSink;

/** Reads the messages of Spanwake's emitters, attach events included. See docs/reference/sync-format.md. */
final class SpanwakeDialect {

    private static final int FLAG_VIRTUAL = 2;
    private static final int FLAG_BY_MARK = 4;
    private static final int STATUS_ERROR = 2;

    // The meanings of WHY.
    private static final List<Transition> UNMOUNTS = List.of(Transition.BLOCKED, Transition.YIELDED, Transition.ENDED);
    private static final List<Transition> READIES =
            List.of(Transition.WOKEN, Transition.STARTED, Transition.TIMED_OUT, Transition.POLLED, Transition.RELEASED);

    // Offsets of fields in a message.
    private static final int SPAN = 33;
    private static final int AFTER_IDS = 50;
    private static final int START_FLAGS = 67;
    private static final int AFTER_NUMBER = 17;

    private SpanwakeDialect() {}

    static void read(String kind, String service, Message message, SpanEvent span, SpanEvents events) {
        try {
            switch (kind) {
                case "start" -> {
                    readIds(message, span);
                    span.parentId = message.hex(AFTER_IDS, 16);
                    span.virtual = isVirtual(message, START_FLAGS);
                    span.byMark = (message.hex(START_FLAGS, 1) & FLAG_BY_MARK) != 0;
                    span.operation = message.rest(START_FLAGS + 2);
                    span.service = service;
                    events.sink.started(span);
                }
                case "end" -> {
                    readIds(message, span);
                    span.failed = message.hex(AFTER_IDS, 1) == STATUS_ERROR;
                    span.operation = message.rest(AFTER_IDS + 2);
                    events.sink.ended(span);
                }
                case "log" -> {
                    readIds(message, span);
                    events.sink.logged(span, message.rest(AFTER_IDS));
                }
                case "attach" -> {
                    readIds(message, span);
                    span.virtual = isVirtual(message, AFTER_IDS);
                    events.sink.attached(span);
                }
                case "detach" -> events.sink.detached(span);
                case "mount" -> events.sink.virtualThreads().mounted(span, message.hex(0, 16), UserThreadSink.OWN_SLOT);
                case "unmount" -> readTransition(message, UNMOUNTS, span, events);
                case "ready" -> readTransition(message, READIES, span, events);
                case "runtime_lock" ->
                    events.sink.runtimeLock(
                            span, message.hex(0, 16), message.hex(AFTER_NUMBER, 16), message.rest(2 * AFTER_NUMBER));
                default -> {} // A later emitter may add kinds to this version.
            }
        } catch (IllegalArgumentException e) {
            events.counters.raise(Counter.MALFORMED_SYNC_EVENTS);
        }
    }

    private static void readTransition(Message message, List<Transition> meanings, SpanEvent span, SpanEvents events) {
        int why = (int) message.hex(AFTER_NUMBER, 1);
        Transition transition = why < meanings.size() ? meanings.get(why) : Transition.LOST;
        events.sink.virtualThreads().changed(span, message.hex(0, 16), transition);
    }

    private static void readIds(Message message, SpanEvent span) {
        span.traceLow = message.hex(16, 16);
        span.traceHigh = message.digits(0, 16);
        span.spanId = message.hex(SPAN, 16);
        span.movable = true;
    }

    private static boolean isVirtual(Message message, int flagsAt) {
        return (message.hex(flagsAt, 1) & FLAG_VIRTUAL) != 0;
    }
}
