package org.spanwake.engine.internal.spanfile;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/**
 * One JSON object, in memory. What is absent or null reads as empty; what is of the wrong type is a {@link BadRecord}.
 */
public record JsonRecord(Map<String, Object> fields) {
    static final int MAX_DEPTH = 1000;
    static final int MAX_STRING = 16 << 20;

    private static final int MAX_NUMBER = 1000;
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxStringLength(MAX_STRING)
                    .maxNameLength(MAX_STRING)
                    .maxNumberLength(MAX_NUMBER)
                    .build())
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            // Python writes NaN and Infinity bare.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    static JsonParser parser(Reader in) throws IOException {
        return FACTORY.createParser(in);
    }

    /** Reads a whole document. One that is no object is empty. */
    public static JsonRecord read(InputStream in) throws IOException {
        try (JsonParser parser = FACTORY.createParser(in)) {
            return of(parser.nextToken() == JsonToken.START_OBJECT ? value(parser) : null);
        }
    }

    /** The value that a parser stands at the start of. An integer never passes through a double. */
    static @Nullable Object value(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<String, Object> object = new LinkedHashMap<>();
                while (parser.nextToken() == JsonToken.FIELD_NAME) {
                    String key = parser.currentName();
                    parser.nextToken();
                    Object value = value(parser);
                    if (value != null) {
                        object.put(key, value);
                    }
                }
                yield object;
            }
            case START_ARRAY -> {
                List<Object> array = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    Object value = value(parser);
                    if (value != null) {
                        array.add(value);
                    }
                }
                yield array;
            }
            case VALUE_STRING -> parser.getText();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NUMBER_INT ->
                parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
                        ? parser.getDecimalValue()
                        : (Object) parser.getLongValue();
            case VALUE_NUMBER_FLOAT -> parser.isNaN() ? parser.getText() : parser.getDecimalValue();
            default -> null;
        };
    }

    /** Which limit a parser's complaint is about. */
    public static String limitOf(JsonProcessingException exceeded) {
        String said = exceeded.getOriginalMessage();
        if (said.contains("nesting")) {
            return "its JSON nests deeper than " + Words.number(MAX_DEPTH) + " levels, which is the limit";
        }
        return said.contains("Number")
                ? "a number is longer than " + Words.number(MAX_NUMBER) + " digits, which is the limit"
                : "a string is longer than " + Words.number(MAX_STRING) + " characters, which is the limit";
    }

    @SuppressWarnings("unchecked") // value() makes no other maps
    static JsonRecord of(@Nullable Object value) {
        if (value != null && !(value instanceof Map)) {
            throw new BadRecord("an entry", value, "is no object");
        }
        return new JsonRecord(value == null ? Map.of() : (Map<String, Object>) value);
    }

    public boolean has(String key) {
        return fields.containsKey(key);
    }

    @Nullable
    Object get(String key) {
        return fields.get(key);
    }

    public String text(String key) {
        Object value = fields.getOrDefault(key, "");
        if (value instanceof Map || value instanceof List) {
            throw new BadRecord(key, value, "is no text");
        }
        return value.toString();
    }

    public JsonRecord object(String key) {
        return of(fields.get(key));
    }

    public List<JsonRecord> objects(String key) {
        Object value = fields.getOrDefault(key, List.of());
        if (value instanceof List<?> items) {
            return items.stream().map(JsonRecord::of).toList();
        }
        throw new BadRecord(key, value, "is no array");
    }

    /** A number, or a string of one. It must be there. */
    public long integer(String key) {
        return scaled(key, 1);
    }

    /** A number times a unit, of which a fraction is dropped. */
    long scaled(String key, long unit) {
        Object value = fields.get(key);
        if (value == null) {
            throw new BadRecord("it has no " + key);
        }
        try {
            if (value instanceof Long whole) {
                return Math.multiplyExact(whole, unit);
            }
            String text = value.toString().strip();
            BigDecimal number = text.length() > MAX_NUMBER ? null : new BigDecimal(text);
            if (number == null || Math.abs((long) number.scale()) > MAX_NUMBER) {
                throw new ArithmeticException();
            }
            return number.multiply(BigDecimal.valueOf(unit)).toBigInteger().longValueExact();
        } catch (NumberFormatException e) {
            throw new BadRecord(key, value, "is no number");
        } catch (ArithmeticException e) {
            throw new BadRecord(key, value, "is too large" + (unit == 1 ? "" : " for microseconds"));
        }
    }

    /** A time or a duration in nanoseconds, from a count of some unit; {@link FileSpan#NO_TIME} if it is absent. */
    long time(String key, long unit) {
        long nanos = has(key) ? scaled(key, unit) : FileSpan.NO_TIME;
        if (has(key) && nanos < 0) {
            throw new BadRecord(key, text(key), "is negative");
        }
        return nanos;
    }

    /** A value as {@link SpanDetails} holds those of tags. */
    static Object plain(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return number.scale() == 0 ? number.toString() : (Object) number.doubleValue();
        }
        return requireNonNullElse(value, "");
    }
}
