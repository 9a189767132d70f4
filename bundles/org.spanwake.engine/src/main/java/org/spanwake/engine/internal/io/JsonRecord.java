package org.spanwake.engine.internal.io;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Typed access to a JSON object. A property that is absent or null reads as empty. One of the wrong type throws a
 * {@link BadRecordException}.
 */
public record JsonRecord(JsonNode node) {
    public static final JsonRecord EMPTY = new JsonRecord(MissingNode.getInstance());

    /** @throws BadRecordException if the node is some other value */
    public JsonRecord {
        if (!node.isObject() && !node.isMissingNode()) {
            throw new BadRecordException("an entry", toJava(node), "is no object");
        }
    }

    /** Reads a whole document. Returns {@link #EMPTY} if it is not an object. */
    public static JsonRecord read(InputStream in) throws IOException {
        JsonNode document = Json.MAPPER.readTree(Json.checked(Json.MAPPER.createParser(in)));
        return document != null && document.isObject() ? new JsonRecord(document) : EMPTY;
    }

    public boolean has(String key) {
        return node.hasNonNull(key);
    }

    public List<String> keys() {
        return node.propertyStream().map(Map.Entry::getKey).toList();
    }

    public String text(String key) {
        if (node.path(key).isContainerNode()) {
            throw new BadRecordException(key, value(key), "is no text");
        }
        return node.path(key).asText("");
    }

    public JsonRecord object(String key) {
        return new JsonRecord(node.path(key));
    }

    /** The items of an array, without those that are null. */
    public List<JsonNode> items(String key) {
        if (has(key) && !node.path(key).isArray()) {
            throw new BadRecordException(key, value(key), "is no array");
        }
        return node.path(key).valueStream().filter(item -> !item.isNull()).toList();
    }

    public List<JsonRecord> objects(String key) {
        return items(key).stream().map(JsonRecord::new).toList();
    }

    /** Converts each object of an array. */
    public <T> List<T> objects(String key, Function<JsonRecord, T> converter) {
        return objects(key).stream().map(converter).toList();
    }

    /** Reads a required integer, which may be written as a number or as a string. */
    public long integer(String key) {
        return scaled(key, 1);
    }

    /** Reads an integer, or returns its text if that is none or does not fit in 64 bits. */
    public Object integerOrText(String key) {
        try {
            return integer(key);
        } catch (BadRecordException e) {
            return text(key);
        }
    }

    /** Reads a required number and multiplies it by a unit, rounding towards zero. No double is involved. */
    public long scaled(String key, long unit) {
        if (!has(key)) {
            throw new BadRecordException("it has no " + key);
        }
        JsonNode value = node.path(key);
        try {
            if (value.isInt() || value.isLong()) {
                return Math.multiplyExact(value.longValue(), unit);
            }
            String text = value.asText().strip();
            BigDecimal number = text.length() > Json.MAX_DIGITS ? null : new BigDecimal(text);
            if (number == null || Math.abs((long) number.scale()) > Json.MAX_DIGITS) {
                throw new ArithmeticException();
            }
            return number.multiply(BigDecimal.valueOf(unit)).toBigInteger().longValueExact();
        } catch (NumberFormatException e) {
            throw new BadRecordException(key, value(key), "is no number");
        } catch (ArithmeticException e) {
            throw new BadRecordException(key, value(key), "is too large" + (unit == 1 ? "" : " for microseconds"));
        }
    }

    /** Reads a time or duration in some unit as nanoseconds. Returns {@link Long#MIN_VALUE} if it is absent. */
    public long time(String key, long unit) {
        long nanos = has(key) ? scaled(key, unit) : Long.MIN_VALUE;
        if (has(key) && nanos < 0) {
            throw new BadRecordException(key, text(key), "is negative");
        }
        return nanos;
    }

    /** Reads a property as a string, boolean, long, double, list or map. A number that fits none is a string. */
    public Object value(String key) {
        return toJava(node.path(key));
    }

    private static Object toJava(JsonNode value) {
        if (value.isContainerNode() || value.isBoolean()) {
            return Json.MAPPER.convertValue(value, Object.class);
        } else if (value.isBigDecimal() && value.decimalValue().scale() != 0) {
            return value.doubleValue();
        }
        return value.isInt() || value.isLong() ? (Object) value.longValue() : value.asText("");
    }
}
