package org.spanwake.engine.internal.source.lttng;

import java.util.HexFormat;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.spans.SpanEvent;

/** Reads the messages of Spanwake's emitters, attach events included. See docs/reference/sync-format.md. */
final class SpanwakeDialect {

    private static final int FLAG_VIRTUAL = 2;
    private static final int STATUS_ERROR = 2;

    // Offsets of fields in a message.
    private static final int SPAN = 33;
    private static final int AFTER_IDS = 50;
    private static final int START_FLAGS = 67;

    private SpanwakeDialect() {}

    static void read(String kind, String service, String message, SpanEvent span, SpanEvents events) {
        try {
            switch (kind) {
                case "start" -> {
                    readIds(message, span);
                    span.parentId = hex(message, AFTER_IDS, 16);
                    span.virtual = isVirtual(message, START_FLAGS);
                    span.operation = rest(message, START_FLAGS + 2);
                    span.service = service;
                    events.sink.started(span);
                }
                case "end" -> {
                    readIds(message, span);
                    span.failed = hex(message, AFTER_IDS, 1) == STATUS_ERROR;
                    span.operation = rest(message, AFTER_IDS + 2);
                    events.sink.ended(span);
                }
                case "log" -> {
                    readIds(message, span);
                    events.sink.logged(span, rest(message, AFTER_IDS));
                }
                case "attach" -> {
                    readIds(message, span);
                    span.virtual = isVirtual(message, AFTER_IDS);
                    events.sink.attached(span);
                }
                case "detach" -> events.sink.detached(span);
                default -> {} // A later emitter may add kinds to this version.
            }
        } catch (IllegalArgumentException e) {
            events.counters.raise(Counter.MALFORMED_SYNC_EVENTS);
        }
    }

    private static void readIds(String message, SpanEvent span) {
        span.traceLow = hex(message, 16, 16);
        span.traceHigh = HexFormat.fromHexDigitsToLong(message, 0, 16);
        span.spanId = hex(message, SPAN, 16);
        span.movable = true;
    }

    private static boolean isVirtual(String message, int flagsAt) {
        return (hex(message, flagsAt, 1) & FLAG_VIRTUAL) != 0;
    }

    /** Parses a hex number, which must be followed by a space or by the end of the message. */
    private static long hex(String message, int from, int digits) {
        int to = from + digits;
        if (to > message.length() || (to < message.length() && message.charAt(to) != ' ')) {
            throw new IllegalArgumentException(message);
        }
        return HexFormat.fromHexDigitsToLong(message, from, to);
    }

    private static String rest(String message, int from) {
        return message.substring(Math.min(from, message.length()));
    }
}
