package org.spanwake.engine.internal.sync;

import static java.util.Objects.requireNonNullElse;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;

/** The patched Jaeger client for Java, which logs span contexts through LTTng's java.util.logging agent. */
final class JavaDialect implements Dialect {
    private static final String LOGGER = "io.jaegertracing.internal.JaegerTracer";
    private static final int MESSAGE = SyncEvent.FIRST_FIELD;
    /** {@code trace:span:parent:flags} in hex, padded or not, and perhaps a log's text or the operation. */
    private static final Pattern CONTEXT = Pattern.compile(
            "(\\p{XDigit}{0,16}?)(\\p{XDigit}{1,16}):(\\p{XDigit}{1,16}):(\\p{XDigit}{1,16}):\\p{XDigit}+(?: (.*))?",
            Pattern.DOTALL);

    @Override
    public boolean reads(EventClass type) {
        // Tracers before 2.6 had one event for the kernel's domain and one for users.
        return type.name().startsWith("lttng_jul:");
    }

    @Override
    public void bind(CtfTrace trace, EventClass type, Selection selection, SpanCollector spans) throws CtfException {
        SyncEvent sync = new SyncEvent();
        selection.add(
                trace,
                type,
                event -> {
                    if (event.text(MESSAGE + 1).equals(LOGGER)) {
                        sync.reset(event);
                        logged(event.text(MESSAGE + 2), event.text(MESSAGE), sync, spans);
                    }
                },
                SyncEvent.withContexts(Field.text("msg"), Field.text("logger_name"), Field.text("method_name")));
    }

    /** The published client logs from {@code finish}, and the published analysis expects {@code finishWithDuration}. */
    static void logged(String method, String message, SyncEvent sync, SpanCollector spans) {
        boolean start = method.equals("start");
        boolean log = method.equals("log");
        if (!start && !log && !method.equals("finish") && !method.equals("finishWithDuration")) {
            return;
        }
        Matcher context = CONTEXT.matcher(message);
        if (!context.matches()) {
            spans.malformed();
            return;
        }
        sync.traceHigh = HexFormat.fromHexDigitsToLong(context.group(1));
        sync.traceLow = HexFormat.fromHexDigitsToLong(context.group(2));
        sync.spanId = HexFormat.fromHexDigitsToLong(context.group(3));
        sync.parentId = HexFormat.fromHexDigitsToLong(context.group(4));
        String rest = requireNonNullElse(context.group(5), "");
        sync.operation = rest.startsWith("- ") ? rest.substring(2) : "";
        if (log) {
            spans.logged(sync, rest);
        } else if (start) {
            spans.started(sync);
        } else {
            spans.ended(sync);
        }
    }
}
