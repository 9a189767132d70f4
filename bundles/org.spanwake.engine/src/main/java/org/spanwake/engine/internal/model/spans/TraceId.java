package org.spanwake.engine.internal.model.spans;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A 128-bit trace id. A 64-bit one has an upper half of zero. */
public record TraceId(long high, long low) {
    /**
     * Reads up to 32 hex digits of either case.
     *
     * @throws IllegalArgumentException if the text is anything else
     */
    public static TraceId parse(String text) {
        if (!text.matches("\\p{XDigit}{1,32}")) {
            throw new IllegalArgumentException("'" + text + "' is not a trace id, which is up to 32 hex digits");
        }
        int split = Math.max(0, text.length() - 16);
        return new TraceId(
                HexFormat.fromHexDigitsToLong(text, 0, split),
                HexFormat.fromHexDigitsToLong(text, split, text.length()));
    }

    /** Replaces the generated equals and hashCode, whose linking takes the JVM a twentieth of a short run. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TraceId id && id.high == high && id.low == low;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(31 * high + low);
    }

    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }
}
