package org.spanwake.engine.internal.source.spanfile;

import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.ZipException;
import org.apache.commons.io.function.IORunnable;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.LimitException;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.text.Words;

/** Collects the spans of files and server replies, and counts bad records. Equal names and tags are stored once. */
final class FileSpanCollector {
    /** How many bad records and values of one input are described. */
    private static final int MAX_NOTED_RECORDS = 5;

    /** When this many distinct values are interned, the table is cleared: they vary too much for sharing to pay. */
    private static final int MAX_INTERNED = 1 << 16;

    private record Problem(Counter counter, String text) {}

    private final List<FileSpan> spans = new ArrayList<>();
    private final Map<Object, Object> interned = new HashMap<>();
    private final Counters counters;
    private final List<Problem> problems = new ArrayList<>();
    /** How many records and values of the current input are bad and not among {@link #problems}. */
    private Counters unnoted = new Counters();

    FileSpanCollector(Counters counters) {
        this.counters = counters;
    }

    /** Reads a file, and returns whether it held spans. It is an error if a file that the user named holds none. */
    boolean read(SpanFile file) throws IOException {
        boolean hasSpans = read(file.label(), () -> {
            try (InputStream in = file.open()) {
                decode(in);
            }
        });

        if (!hasSpans) {
            String problem = file.label() + ": there is no span in it"
                    + (problems.isEmpty() ? "" : " (" + problems.get(0).text() + ")");
            if (file.given()) {
                String pipe = Files.isRegularFile(file.path())
                        ? ""
                        : " An archive cannot be read from a pipe: save it first.";
                throw new InputException(problem + ". A span file is " + SpanFile.FORMATS + "." + pipe);
            }
            counters.raise(Counter.IGNORED_SPAN_FILES, problem);
        }
        return hasSpans;
    }

    /** Reads a server's reply, and returns whether it held spans. */
    boolean read(String label, byte[] reply) throws IOException {
        return read(label, () -> decode(new ByteArrayInputStream(reply)));
    }

    private boolean read(String label, IORunnable decoder) throws IOException {
        int before = spans.size();
        problems.clear();
        unnoted = new Counters();
        try {
            decoder.run();
        } catch (LimitException e) {
            throw new InputException(label + ": " + e.getMessage() + ".");
        } catch (EOFException e) {
            String place = String.valueOf(e.getMessage()).startsWith("line") ? " at " + e.getMessage() : "";
            String spanCount = Words.count(spans.size() - before, "whole span");
            noteDamage("", "it is cut off" + place + ", after " + spanCount + ". Copy or export it again");
        } catch (CharConversionException e) {
            noteDamage("", "it is not UTF-8 or UTF-16. Save it as UTF-8");
        } catch (ZipException e) {
            noteDamage("", "its compressed data is damaged, so its spans may be wrong. Copy it again");
        }
        if (spans.size() == before) {
            return false;
        }
        problems.forEach(problem -> counters.raise(problem.counter(), label + ": " + problem.text()));
        counters.addAll(unnoted);
        return true;
    }

    private void decode(InputStream in) throws IOException {
        switch (SpanFile.encoding(SpanFile.head(in))) {
            case TEXT -> JsonSpans.read(in, this);
            case PROTOBUF -> new ProtobufSpans(in, this).read(false);
            case FRAMED_PROTOBUF -> new ProtobufSpans(in, this).read(true);
        }
    }

    void add(FileSpan span, boolean hashedIds) {

        counters.raise(Counter.SPANS_WITH_HASHED_IDS, hashedIds ? 1 : 0);
        span.trace = intern(span.trace);
        span.operation = intern(span.operation);
        span.processId = intern(span.processId);
        span.tags = List.copyOf(span.tags.stream().map(this::internTag).toList());
        span.links = List.copyOf(span.links);
        span.logs = List.copyOf(span.logs);
        internResource(span);
        spans.add(span);
    }

    void internResource(FileSpan span) {
        span.service = intern(span.service);
        span.resource = intern(span.resource);
    }

    private Tag internTag(Tag tag) {
        return intern(new Tag(intern(tag.key()), tag.value()));
    }

    @SuppressWarnings("unchecked") // each value is kept under itself
    private <T> T intern(T value) {
        if (interned.size() == MAX_INTERNED) {
            interned.clear();
        }
        return (T) interned.computeIfAbsent(value, Function.identity());
    }

    void skipRecord(String place, String reason) {
        skip(Counter.BAD_SPAN_RECORDS, place, reason);
    }

    void skipValue(String place, String reason) {
        skip(Counter.BAD_SPAN_VALUES, place, reason);
    }

    private void skip(Counter counter, String place, String reason) {
        if (problems.size() < MAX_NOTED_RECORDS) {
            problems.add(new Problem(counter, place + ": " + reason));
        } else {
            unnoted.raise(counter);
        }
    }

    /** Notes damage that may have cost more than one record. The place is empty if it is the whole input. */
    void noteDamage(String place, String reason) {
        problems.add(new Problem(Counter.DAMAGED_SPAN_FILES, (place.isEmpty() ? "" : place + ": ") + reason));
    }

    int size() {
        return spans.size();
    }

    /** A view of the spans that were added from an index on. */
    List<FileSpan> since(int first) {
        return spans.subList(first, spans.size());
    }
}
