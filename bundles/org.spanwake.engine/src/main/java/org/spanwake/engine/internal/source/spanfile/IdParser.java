package org.spanwake.engine.internal.source.spanfile;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.TraceId;

/** Parses trace and span ids in hex or Base64. Any other text, as in hand-made files, is hashed to make an id. */
final class IdParser {
    private static final int SPAN_DIGITS = 16;

    private boolean hashed;

    /** Whether an id was hashed since the last call. */
    boolean takeHashed() {
        boolean was = hashed;
        hashed = false;
        return was;
    }

    /** Makes a span from the ids under two keys of a record. */
    FileSpan span(JsonRecord record, String traceKey, String spanKey) {
        return span(record.text(traceKey), record.text(spanKey), traceKey, spanKey);
    }

    /** Makes a span from its ids. The keys are used only in the message about a missing id. */
    FileSpan span(String traceId, String spanId, String traceKey, String spanKey) {
        // The record before this one may have been rejected, with its flag still set.
        hashed = false;
        TraceId trace = trace(traceId);
        long id = span(spanId);
        if (trace.equals(new TraceId(0, 0)) || id == 0) {
            throw new BadRecordException("it has no " + (id == 0 ? spanKey : traceKey));
        }
        return new FileSpan(trace, id);
    }

    TraceId trace(String text) {
        String hex = hex(text, 2 * SPAN_DIGITS);
        int split = Math.max(0, hex.length() - SPAN_DIGITS);
        return new TraceId(
                HexFormat.fromHexDigitsToLong(hex, 0, split), HexFormat.fromHexDigitsToLong(hex, split, hex.length()));
    }

    Reference reference(String traceId, String spanId) {
        return new Reference(trace(traceId), span(spanId));
    }

    /** Parses a span id. An empty text gives 0, which means none. */
    long span(String text) {
        return HexFormat.fromHexDigitsToLong(hex(text, SPAN_DIGITS));
    }

    private String hex(String written, int digits) {
        String text = written.strip();
        String bare = text.regionMatches(true, 0, "0x", 0, 2) ? text.substring(2) : text;
        if (bare.length() <= digits && bare.chars().allMatch(HexFormat::isHexDigit)) {
            return bare;
        } else if (text.matches(digits == SPAN_DIGITS ? "[\\w+/-]{11}=" : "[\\w+/-]{22}==|[\\w+/-]{11}=")) {
            return HexFormat.of()
                    .formatHex(Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/')));
        }
        hashed = true;
        UUID hash = UUID.nameUUIDFromBytes(text.toLowerCase(Locale.ROOT).getBytes(StandardCharsets.UTF_8));
        return HexFormat.of().toHexDigits(hash.getLeastSignificantBits());
    }
}
