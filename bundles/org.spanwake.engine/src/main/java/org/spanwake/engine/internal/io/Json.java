package org.spanwake.engine.internal.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/** Reads and writes JSON. The output is escaped to ASCII, so no control character from a trace gets through. */
public final class Json {
    private static final int MAX_DEPTH = 1000;
    private static final int MAX_STRING = 16 << 20;
    static final int MAX_DIGITS = 1000;

    public static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxStringLength(MAX_STRING)
                            .maxNameLength(MAX_STRING)
                            .maxNumberLength(MAX_DIGITS)
                            .build())
                    .build())
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            // Python writes NaN and Infinity without quotes.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, JsonNodeFeature.READ_NULL_PROPERTIES)
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .build();

    private Json() {}

    /** Wraps a parser, which would throw an unchecked exception at a number whose exponent has over ten digits. */
    public static JsonParser checked(JsonParser parser) {
        return new JsonParserDelegate(parser) {
            @Override
            public BigDecimal getDecimalValue() throws IOException {
                try {
                    return super.getDecimalValue();
                } catch (NumberFormatException e) {
                    throw new JsonParseException(this, "the exponent is too large", e);
                }
            }
        };
    }

    /** Tells the user which limit on depth or length the parser's exception is about. */
    public static String limitOf(JsonProcessingException exceeded) {
        String message = exceeded.getOriginalMessage();
        if (message.contains("nesting")) {
            return "its JSON nests deeper than " + Words.number(MAX_DEPTH) + " levels, which is the limit";
        }
        return message.contains("Number")
                ? "a number is longer than " + Words.number(MAX_DIGITS) + " digits, which is the limit"
                : "a string is longer than " + Words.number(MAX_STRING) + " characters, which is the limit";
    }

    /** Makes an object from alternating names and values. It keeps the order of its properties. */
    public static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
        }
        return object;
    }

    /** As {@link #object}, without the properties that are null or empty. */
    public static Map<String, @Nullable Object> present(@Nullable Object... namesAndValues) {
        Map<String, @Nullable Object> object = object(namesAndValues);
        object.values().removeIf(value -> value == null || value.equals("") || value.equals(List.of()));
        return object;
    }

    public static void writeDocument(Object document, Writer out) throws IOException {
        MAPPER.writerWithDefaultPrettyPrinter().writeValue(out, document);
        out.write('\n');
    }

    /**
     * Streams an array, one item to a line, between two pieces of literal JSON. {@code source} is given a consumer, and
     * calls it with each item.
     */
    public static void writeList(String before, String after, Writer out, IOConsumer<IOConsumer<Object>> source)
            throws IOException {
        out.write(before + "[\n");
        try (SequenceWriter items =
                MAPPER.writer().withRootValueSeparator(",\n").writeValues(out)) {
            source.accept(items::write);
        }
        out.write("\n]" + after + "\n");
    }

    public static String text(Object value) {
        return Uncheck.apply(MAPPER::writeValueAsString, value);
    }

    /** Turns a tag's value into a string, for formats that have no other type. Lists and maps become JSON. */
    public static String flat(Object value) {
        return value instanceof List || value instanceof Map ? text(value) : value.toString();
    }
}
