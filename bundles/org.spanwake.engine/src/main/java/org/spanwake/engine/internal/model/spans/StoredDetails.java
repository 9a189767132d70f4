package org.spanwake.engine.internal.model.spans;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.store.TextColumn;

/** The {@link SpanDetails} in an index. Each is decoded only when it is asked for, so loading them takes no time. */
final class StoredDetails {
    private static final int NONE = -1;

    /** What the next word stands for. */
    private enum Type {
        NULL,
        BOOLEAN,
        INTEGER,
        DOUBLE,
        /** A number inside a list or a map that fits no primitive type. */
        DECIMAL,
        TEXT,
        LIST,
        MAP
    }

    /** By span, where its words begin, or {@link #NONE}. */
    private final IntColumn places;

    /**
     * Each span's fields in turn. A list is its length and then its items, and a string its index in {@link #texts}.
     */
    private final LongColumn words;

    private final TextColumn texts;

    StoredDetails(Row row) {
        places = row.ints("place");
        words = row.longs("word");
        texts = row.textColumn("text");
    }

    static void save(Map<Integer, SpanDetails> bySpan, Row row) {
        IntColumn places = IntColumn.filled(bySpan.isEmpty() ? 0 : Collections.max(bySpan.keySet()) + 1, NONE);
        Encoder encoder = new Encoder(new LongColumn(), new TextColumn(), new HashMap<>());
        bySpan.forEach((span, details) -> {
            places.set(span, encoder.words.size());
            encoder.details(details);
        });
        row.put("place", places).put("word", encoder.words).put("text", encoder.texts);
    }

    IntStream spans() {
        return IntStream.range(0, places.size()).filter(span -> places.get(span) != NONE);
    }

    @Nullable
    SpanDetails get(int span) {
        return span >= places.size() || places.get(span) == NONE ? null : new Decoder(places.get(span)).details();
    }

    private record Encoder(LongColumn words, TextColumn texts, Map<String, Integer> textIds) {
        void details(SpanDetails details) {
            words.add(details.kind().ordinal());
            list(details.tags(), this::tag);
            list(details.resource(), this::tag);
            list(details.logs(), log -> {
                words.add(log.time());
                text(log.name());
                list(log.fields(), this::tag);
            });
            list(
                    details.links(),
                    link -> LongStream.of(link.trace().high(), link.trace().low(), link.span())
                            .forEach(words::add));
            value(details.error());
            words.add(details.follows() ? 1 : 0);
        }

        private <T> void list(Collection<T> items, Consumer<T> item) {
            words.add(items.size());
            items.forEach(item);
        }

        private void text(String text) {
            words.add(textIds.computeIfAbsent(text, texts::add));
        }

        private void tag(Tag tag) {
            text(tag.key());
            value(tag.value());
        }

        private void value(@Nullable Object value) {
            if (value == null) {
                words.add(Type.NULL.ordinal());
            } else if (value instanceof Boolean truth) {
                words.add(Type.BOOLEAN.ordinal());
                words.add(truth ? 1 : 0);
            } else if (value instanceof Long || value instanceof Integer) {
                words.add(Type.INTEGER.ordinal());
                words.add(((Number) value).longValue());
            } else if (value instanceof Double number) {
                words.add(Type.DOUBLE.ordinal());
                words.add(Double.doubleToLongBits(number));
            } else if (value instanceof List<?> items) {
                words.add(Type.LIST.ordinal());
                list(items, this::value);
            } else if (value instanceof Map<?, ?> pairs) {
                words.add(Type.MAP.ordinal());
                list(pairs.entrySet(), pair -> {
                    text(pair.getKey().toString());
                    value(pair.getValue());
                });
            } else {
                words.add((value instanceof Number ? Type.DECIMAL : Type.TEXT).ordinal());
                text(value.toString());
            }
        }
    }

    /** Reads the words in the order in which {@link Encoder} wrote them. */
    private final class Decoder {
        private int at;

        Decoder(int at) {
            this.at = at;
        }

        SpanDetails details() {
            return new SpanDetails(
                    Kind.values()[(int) word()],
                    list(this::tag),
                    list(this::tag),
                    list(() -> new Note(word(), text(), list(this::tag))),
                    list(() -> new Reference(new TraceId(word(), word()), word())),
                    (String) value(),
                    word() != 0);
        }

        private long word() {
            return words.get(at++);
        }

        private <T extends @Nullable Object> List<T> list(Supplier<T> item) {
            List<T> items = new ArrayList<>();
            for (long left = word(); left > 0; left--) {
                items.add(item.get());
            }
            return items;
        }

        private String text() {
            return texts.get((int) word());
        }

        private Tag tag() {
            return new Tag(text(), requireNonNull(value()));
        }

        private @Nullable Object value() {
            return switch (Type.values()[(int) word()]) {
                case NULL -> null;
                case BOOLEAN -> word() != 0;
                case INTEGER -> word();
                case DOUBLE -> Double.longBitsToDouble(word());
                case DECIMAL -> new BigDecimal(text());
                case TEXT -> text();
                case LIST -> this.<@Nullable Object>list(this::value);
                case MAP -> {
                    Map<String, @Nullable Object> pairs = new LinkedHashMap<>();
                    for (long left = word(); left > 0; left--) {
                        pairs.put(text(), value());
                    }
                    yield pairs;
                }
            };
        }
    }
}
