package org.spanwake.engine.internal.export;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes maps, lists, strings and numbers as JSON. The output is ASCII, so no control character gets through. */
final class JsonValues {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();

    private JsonValues() {}

    static JsonGenerator generator(Writer out) throws IOException {
        return FACTORY.createGenerator(out);
    }

    /** An object that keeps the order of its properties, given as names and values in turn. */
    static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            object.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
        }
        return object;
    }

    static void writeDocument(Object document, Writer out) throws IOException {
        try (JsonGenerator generator = generator(out).useDefaultPrettyPrinter()) {
            write(generator, document);
            generator.writeRaw('\n');
        }
    }

    static void write(JsonGenerator generator, @Nullable Object value) throws IOException {
        if (value instanceof Map<?, ?> object) {
            generator.writeStartObject();
            for (Map.Entry<?, ?> property : object.entrySet()) {
                generator.writeFieldName(String.valueOf(property.getKey()));
                write(generator, property.getValue());
            }
            generator.writeEndObject();
        } else if (value instanceof List<?> array) {
            generator.writeStartArray();
            for (Object item : array) {
                write(generator, item);
            }
            generator.writeEndArray();
        } else {
            generator.writeObject(value);
        }
    }

    /** As {@link #object}, without the properties that are null or empty. */
    static Map<String, @Nullable Object> present(@Nullable Object... namesAndValues) {
        Map<String, @Nullable Object> object = object(namesAndValues);
        object.values().removeIf(value -> value == null || value.equals("") || value.equals(List.of()));
        return object;
    }

    /** Takes the items of an array. */
    interface Items {
        void add(Object item) throws IOException;
    }

    /** Makes the items of an array. */
    interface Source {
        void addTo(Items list) throws IOException;
    }

    /** Streams an array, one item to a line, between two pieces of literal JSON. */
    static void writeList(String before, String after, Writer out, Source source) throws IOException {
        try (JsonGenerator generator = generator(out).setRootValueSeparator(new SerializedString(",\n"))) {
            generator.writeRaw(before + "[\n");
            source.addTo(item -> write(generator, item));
            generator.writeRaw("\n]" + after + "\n");
        }
    }

    static String text(Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator generator = generator(text)) {
            write(generator, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** A tag's value for a format that has only strings. */
    static String flat(Object value) {
        return value instanceof List || value instanceof Map ? text(value) : value.toString();
    }
}
