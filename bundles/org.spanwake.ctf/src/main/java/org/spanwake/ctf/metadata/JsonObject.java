package org.spanwake.ctf.metadata;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.MetadataException;

/** A JSON object of CTF 2 metadata, with accessors that say what is wrong with a property. */
record JsonObject(Map<?, ?> properties) {
    /** A level of fields takes three of JSON. */
    private static final int MAX_DEPTH = 4 * FieldClass.MAX_DEPTH;

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();

    /** Stands for JSON's {@code null}. */
    static final Object NULL = new Object();

    static JsonObject parse(String text) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            parser.nextToken();
            return of(value(parser));
        } catch (StreamConstraintsException e) {
            throw new MetadataException(
                    "its JSON is over the limit of " + MAX_DEPTH + " levels, or has a value of absurd length");
        } catch (JsonProcessingException e) {
            throw new MetadataException("it is not JSON (" + e.getOriginalMessage() + ")");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object value(JsonParser parser) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_OBJECT) {
            Map<String, Object> object = new LinkedHashMap<>();
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                object.put(key, value(parser));
            }
            return object;
        } else if (token == JsonToken.START_ARRAY) {
            List<Object> array = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                array.add(value(parser));
            }
            return array;
        } else if (token == JsonToken.VALUE_NUMBER_INT) {
            return parser.getNumberValue().longValue();
        }
        return token == null || token == JsonToken.VALUE_NULL ? NULL : parser.getText();
    }

    static JsonObject of(Object value) {
        return new JsonObject(as(Map.class, value, "an object"));
    }

    static <T> T as(Class<T> type, Object value, String expected) {
        if (!type.isInstance(value)) {
            throw new MetadataException("expected " + expected + " but found " + (value == NULL ? "null" : value));
        }
        return type.cast(value);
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
        return has(key) ? as(Long.class, get(key), "a number for '" + key + "'") : fallback;
    }

    /** A length or an alignment. One that is out of range comes out negative, which the model refuses. */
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
