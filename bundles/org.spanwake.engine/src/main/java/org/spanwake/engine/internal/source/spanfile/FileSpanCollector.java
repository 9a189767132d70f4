package org.spanwake.engine.internal.source.spanfile;

import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.ZipException;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.text.Words;

/** Collects the spans of files and replies, and counts what is wrong with them. Equal names and tags are held once. */
final class FileSpanCollector {
    /** Leaves room for other notes. */
    private static final int NOTED_RECORDS = 5;

    /** Beyond this many, values are too various for sharing to pay. */
    private static final int MOST_SHARED = 1 << 16;

    private record Fault(Counter counter, String text) {}

    private final List<FileSpan> spans = new ArrayList<>();
    private final Map<Object, Object> shared = new HashMap<>();
    private final Counters counters;
    private final List<Fault> faults = new ArrayList<>();
    private long skipped;
    private long noted;

    FileSpanCollector(Counters counters) {
        this.counters = counters;
    }

    /** Returns whether it held spans. A file that was asked for must. */
    boolean read(SpanFile file) throws IOException {
        boolean any = read(file.label(), () -> {
            try (InputStream in = file.open()) {
                decode(in);
            }
        });

        if (!any) {
            String problem = file.label() + ": there is no span in it"
                    + (faults.isEmpty() ? "" : " (" + faults.get(0).text() + ")");
            if (file.given()) {
                throw new InputException(problem + ". A span file is " + SpanFile.FORMATS + ".");
            }
            counters.raise(Counter.IGNORED_SPAN_FILES, problem);
        }
        return any;
    }

    /** Returns whether a server's reply held spans. */
    boolean read(String label, byte[] reply) throws IOException {
        return read(label, () -> decode(new ByteArrayInputStream(reply)));
    }

    private interface Reading {
        void run() throws IOException;
    }

    private boolean read(String label, Reading reading) throws IOException {
        int before = spans.size();
        faults.clear();
        skipped = 0;
        try {
            reading.run();
        } catch (SpanFile.LimitException e) {
            throw new InputException(label + ": " + e.getMessage() + ".");
        } catch (EOFException e) {
            String place = String.valueOf(e.getMessage()).startsWith("line") ? " at " + e.getMessage() : "";
            broken(
                    "",
                    "it is cut off" + place + ", after " + Words.count(spans.size() - before, "whole span")
                            + ". Copy or export it again");
        } catch (CharConversionException e) {
            broken("", "it is not UTF-8 or UTF-16. Save it as UTF-8");
        } catch (ZipException e) {
            broken("", "its gzip data is damaged, so its spans may be wrong. Copy it again");
        }
        if (spans.size() == before) {
            return false;
        }
        for (Fault fault : faults) {
            if (fault.counter() == Counter.DAMAGED_SPAN_FILES || noted++ < NOTED_RECORDS) {
                skipped -= fault.counter() == Counter.BAD_SPAN_RECORDS ? 1 : 0;
                counters.raise(fault.counter(), label + ": " + fault.text());
            }
        }
        counters.raise(Counter.BAD_SPAN_RECORDS, skipped);
        return true;
    }

    private void decode(InputStream in) throws IOException {
        switch (SpanFile.encoding(SpanFile.head(in))) {
            case TEXT -> JsonSpans.read(in, this);
            case PROTOBUF -> ProtobufSpans.read(in, false, this);
            case FRAMED_PROTOBUF -> ProtobufSpans.read(in, true, this);
            case ZSTD -> broken("", "it is compressed with zstd: unpack it, or export it without compression");
        }
    }

    void add(FileSpan span, boolean hashedIds) {
        if (span.start != FileSpan.NO_TIME && span.end() < span.start) {
            throw new BadRecordException("its duration is too large");
        }
        counters.raise(Counter.SPANS_WITH_HASHED_IDS, hashedIds ? 1 : 0);
        span.trace = share(span.trace);
        span.operation = share(span.operation);
        span.processId = share(span.processId);
        span.tags = List.copyOf(span.tags.stream().map(this::shareTag).toList());
        span.links = List.copyOf(span.links);
        span.logs = List.copyOf(span.logs);
        compactResource(span);
        spans.add(span);
    }

    void compactResource(FileSpan span) {
        span.service = share(span.service);
        span.resource = share(span.resource);
    }

    private Tag shareTag(Tag tag) {
        return share(new Tag(share(tag.key()), tag.value()));
    }

    @SuppressWarnings("unchecked") // each value is kept under itself
    private <T> T share(T value) {
        if (shared.size() == MOST_SHARED) {
            shared.clear();
        }
        return (T) shared.computeIfAbsent(value, Function.identity());
    }

    void skipped(String place, String reason) {
        if (skipped++ < NOTED_RECORDS) {
            faults.add(new Fault(Counter.BAD_SPAN_RECORDS, place + ": " + reason));
        }
    }

    void broken(String place, String reason) {
        faults.add(new Fault(Counter.DAMAGED_SPAN_FILES, (place.isEmpty() ? "" : place + ": ") + reason));
    }

    int size() {
        return spans.size();
    }

    /** The spans from some index on. */
    List<FileSpan> since(int first) {
        return spans.subList(first, spans.size());
    }
}
