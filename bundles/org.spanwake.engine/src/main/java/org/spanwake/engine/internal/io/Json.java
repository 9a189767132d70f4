package org.spanwake.engine.internal.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/** Reads and writes JSON. What it writes is ASCII, so no control character from a trace gets through. */
public final class Json {
    private static final int MAX_DEPTH = 1000;
    private static final int MAX_STRING = 16 << 20;
    static final int MAX_NUMBER = 1000;

    public static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxStringLength(MAX_STRING)
                            .maxNameLength(MAX_STRING)
                            .maxNumberLength(MAX_NUMBER)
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

    /** Says which of the limits above a parser's complaint is about. */
    public static String limitOf(JsonProcessingException exceeded) {
        String said = exceeded.getOriginalMessage();
        if (said.contains("nesting")) {
            return "its JSON nests deeper than " + Words.number(MAX_DEPTH) + " levels, which is the limit";
        }
        return said.contains("Number")
                ? "a number is longer than " + Words.number(MAX_NUMBER) + " digits, which is the limit"
                : "a string is longer than " + Words.number(MAX_STRING) + " characters, which is the limit";
    }

    /** An object that keeps the order of its properties, which are given as names and values in turn. */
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

    /** Writes an array with one item to a line, between two pieces of literal JSON. The source is handed the array. */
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

    /** A tag's value for a format that has only strings. */
    public static String flat(Object value) {
        return value instanceof List || value instanceof Map ? text(value) : value.toString();
    }
}
