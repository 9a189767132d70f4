package org.spanwake.ctf.metadata;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.MetadataException;

/** A JSON object of CTF 2 metadata, with accessors that say what is wrong with a property. */
record JsonObject(Map<?, ?> properties) {
    /** The limit on JSON nesting. One level of fields takes three levels of JSON. */
    private static final int MAX_DEPTH = 4 * FieldClass.MAX_DEPTH;

    private static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build());

    static JsonObject parse(String text) {
        try {
            return of(MAPPER.readValue(text, Object.class));
        } catch (StreamConstraintsException e) {
            throw new MetadataException(
                    "its JSON is over the limit of " + MAX_DEPTH + " levels, or has a value of absurd length");
        } catch (JsonProcessingException e) {
            throw new MetadataException("it is not JSON (" + e.getOriginalMessage() + ")");
        }
    }

    static JsonObject of(@Nullable Object value) {
        return new JsonObject(as(Map.class, value, "an object"));
    }

    static <T> T as(Class<T> type, @Nullable Object value, String expected) {
        if (!type.isInstance(value)) {
            throw new MetadataException("expected " + expected + " but found " + value);
        }
        return type.cast(requireNonNull(value));
    }

    /** Converts a JSON integer. One beyond a long's range keeps its low 64 bits, as an unsigned number needs. */
    static long integer(@Nullable Object value, String expected) {
        return as(Number.class, value instanceof Double ? value.toString() : value, expected)
                .longValue();
    }

    boolean has(String key) {
        return properties.containsKey(key);
    }

    Object get(String key) {
        Object value = properties.get(key);
        if (value == null) {
            throw new MetadataException("the property '" + key + "' is missing");
        }
        return value;
    }

    String text(String key, String fallback) {
        return has(key) ? get(key).toString() : fallback;
    }

    long number(String key, long fallback) {
        return has(key) ? integer(get(key), "a number for '" + key + "'") : fallback;
    }

    /** Reads a length or an alignment. One that does not fit an int becomes -1, which {@link FieldClass} rejects. */
    int size(String key, int fallback) {
        long value = number(key, fallback);
        return value == (int) value ? (int) value : -1;
    }

    List<?> list(String key) {
        return has(key) ? as(List.class, get(key), "an array for '" + key + "'") : List.of();
    }

    JsonObject object(String key) {
        return has(key) ? of(get(key)) : new JsonObject(Map.of());
    }
}
