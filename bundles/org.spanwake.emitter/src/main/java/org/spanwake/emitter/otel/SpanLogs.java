package org.spanwake.emitter.otel;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.sdk.trace.data.EventData;
import io.opentelemetry.sdk.trace.data.SpanData;
import org.spanwake.emitter.internal.Sync;

/**
 * Emits a span's events and its error as lines of its log. A processor sees them only when the span ends, so each line
 * says how long before that it was written.
 */
final class SpanLogs {
    private static final AttributeKey<String> TYPE = AttributeKey.stringKey("exception.type");
    private static final AttributeKey<String> MESSAGE = AttributeKey.stringKey("exception.message");

    private SpanLogs() {}

    static void emit(SpanData span) {
        long began = System.nanoTime();
        for (EventData event : span.getEvents()) {
            String text = text(event.getName(), event.getAttributes());
            long age = Math.max(0, span.getEndEpochNanos() - event.getEpochNanos());
            Sync.log(span.getTraceId(), span.getSpanId(), text, age + System.nanoTime() - began);
        }
        String description = span.getStatus().getDescription();
        if (!description.isEmpty()) {
            Sync.log(span.getTraceId(), span.getSpanId(), "error: " + description);
        }
    }

    /** An exception's stack trace is left out, as it would fill the line. */
    private static String text(String name, Attributes attributes) {
        StringBuilder text = new StringBuilder(name);
        String type = attributes.get(TYPE);
        if (type != null) {
            String message = attributes.get(MESSAGE);
            text.append(' ').append(type).append(message == null ? "" : ": " + message);
        } else {
            attributes.forEach((key, value) -> {
                if (text.length() < Sync.LONGEST_TEXT) {
                    text.append(' ').append(key.getKey()).append('=').append(value);
                }
            });
        }
        return text.toString();
    }
}
