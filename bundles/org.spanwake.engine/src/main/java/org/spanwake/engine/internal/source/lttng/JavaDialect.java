package org.spanwake.engine.internal.source.lttng;

import static java.util.Objects.requireNonNullElse;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.spans.SpanEvent;

/** Reads the span contexts that the patched Jaeger client for Java logs. */
final class JavaDialect {

    /** {@code trace:span:parent:flags} in hex, padded or not, and perhaps a log's text or the operation. */
    private static final Pattern CONTEXT = Pattern.compile(
            "(\\p{XDigit}{0,16}?)(\\p{XDigit}{1,16}):(\\p{XDigit}{1,16}):(\\p{XDigit}{1,16}):\\p{XDigit}+(?: (.*))?",
            Pattern.DOTALL);

    private JavaDialect() {}

    /**
     * Reads one message. The client logs ends from {@code finish}, but its published analysis expects {@code
     * finishWithDuration}, so both are accepted.
     */
    static void read(String method, String message, SpanEvent span, SpanEvents events) {
        boolean start = method.equals("start");
        boolean log = method.equals("log");
        if (!start && !log && !method.equals("finish") && !method.equals("finishWithDuration")) {
            return;
        }
        Matcher context = CONTEXT.matcher(message);
        if (!context.matches()) {
            events.counters.raise(Counter.MALFORMED_SYNC_EVENTS);
            return;
        }
        span.traceHigh = HexFormat.fromHexDigitsToLong(context.group(1));
        span.traceLow = HexFormat.fromHexDigitsToLong(context.group(2));
        span.spanId = HexFormat.fromHexDigitsToLong(context.group(3));
        span.parentId = HexFormat.fromHexDigitsToLong(context.group(4));
        String rest = requireNonNullElse(context.group(5), "");
        span.operation = rest.startsWith("- ") ? rest.substring(2) : "";
        if (log) {
            events.sink.logged(span, rest);
        } else if (start) {
            events.sink.started(span);
        } else {
            events.sink.ended(span);
        }
    }
}
