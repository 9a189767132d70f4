package org.spanwake.engine.internal.sync;

import java.util.HexFormat;

/**
 * The format of our own emitters, which also says when a span is current on a thread.
 * See docs/reference/sync-format.md.
 */
final class SpanwakeDialect implements LogDialect.Messages {

    private static final int VIRTUAL = 2;
    private static final int ERROR = 2;

    // Places in a message.
    private static final int SPAN = 33;
    private static final int AFTER_IDS = 50;
    private static final int START_FLAGS = 67;

    @Override
    public String logger() {
        return "org.spanwake.sync.v1";
    }

    @Override
    public void read(String kind, String className, String message, SyncEvent sync, SpanCollector spans) {
        try {
            switch (kind) {
                case "start" -> {
                    readIds(message, sync);
                    sync.parentId = hex(message, AFTER_IDS, 16);
                    sync.virtual = isVirtual(message, START_FLAGS);
                    sync.operation = rest(message, START_FLAGS + 2);
                    sync.service = className;
                    spans.started(sync);
                }
                case "end" -> {
                    readIds(message, sync);
                    sync.failed = hex(message, AFTER_IDS, 1) == ERROR;
                    sync.operation = rest(message, AFTER_IDS + 2);
                    spans.ended(sync);
                }
                case "log" -> {
                    readIds(message, sync);
                    spans.logged(sync, rest(message, AFTER_IDS));
                }
                case "attach" -> {
                    readIds(message, sync);
                    sync.virtual = isVirtual(message, AFTER_IDS);
                    spans.attached(sync);
                }
                case "detach" -> spans.detached(sync);
                default -> {} // A later emitter may add kinds to this version.
            }
        } catch (IllegalArgumentException e) {
            spans.malformed();
        }
    }

    private static void readIds(String message, SyncEvent sync) {
        sync.traceLow = hex(message, 16, 16);
        sync.traceHigh = HexFormat.fromHexDigitsToLong(message, 0, 16);
        sync.spanId = hex(message, SPAN, 16);
        sync.movable = true;
    }

    private static boolean isVirtual(String message, int flagsAt) {
        return (hex(message, flagsAt, 1) & VIRTUAL) != 0;
    }

    /** A number that a space or the message's end follows. */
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
