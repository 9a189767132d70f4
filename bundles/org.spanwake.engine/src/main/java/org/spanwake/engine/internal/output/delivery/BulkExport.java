package org.spanwake.engine.internal.output.delivery;

import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.tables.SyscallOutput;

/**
 * Exports system calls as documents for the bulk API of Elasticsearch and OpenSearch.
 *
 * @param wanted selects calls by their span, which is {@link Spans#NONE} for a call outside any span
 */
public record BulkExport(SyscallReader reader, IntPredicate wanted, String index) {
    public static final String DEFAULT_INDEX = "spanwake-syscalls";

    private static final String TIME = "@timestamp";

    /** Lucene refuses a term of more than 32,766 bytes, and a character can take four. */
    private static final int LONGEST_KEYWORD = 8191;

    public BulkExport {
        checkIndex(index);
    }

    /**
     * Checks that both servers accept an index name and that it needs no escaping in a URL, and returns it.
     *
     * @throws IllegalArgumentException for any other name
     */
    public static String checkIndex(String name) {
        if (!name.matches("[a-z0-9][a-z0-9._-]{0,254}")) {
            throw new IllegalArgumentException("'" + name + "' is no name for an index: begin with a"
                    + " lower-case letter or a digit, and use only those and . _ -");
        }
        return name;
    }

    private static Object mapping() {
        Map<String, Object> properties = new LinkedHashMap<>(Map.of(TIME, Map.of("type", "date_nanos")));
        for (Table.Column<Syscall> column : SyscallOutput.table(new Spans(null)).columns()) {
            Object keyword = Json.object("type", "keyword", "ignore_above", LONGEST_KEYWORD);
            Object text = column.name().equals("arguments") ? Map.of("type", "text") : keyword;
            properties.put(column.name(), column.type() == Table.Type.INTEGER ? Map.of("type", "long") : text);
        }
        return Map.of("properties", properties);
    }

    /** Writes the body of the request that creates the index. */
    public static void writeMapping(Writer out) throws IOException {
        Json.writeDocument(Map.of("mappings", mapping()), out);
    }

    public void write(Writer out, Progress progress) throws IOException {
        forEachDocument(document -> out.write(document.lines(BulkDocument.INDEX)), progress);
    }

    /** Creates the index or adds the mapping to it, if the server allows that, and sends the documents. */
    public Delivery send(HttpEndpoint server, Progress progress) throws IOException {
        BulkSender sender = new BulkSender(server, index, Json.text(mapping()));
        forEachDocument(sender::add, progress);
        return sender.flush();
    }

    /** Documents that were read already, and so can be sent when the recording is gone. */
    public record Prepared(IOFunction<HttpEndpoint, Delivery> sender, long leftOut) {}

    /** Reads the first {@code most} documents into memory. */
    public Prepared prepare(int most) throws IOException {
        List<BulkDocument> documents = new ArrayList<>();
        long[] leftOut = {0};
        forEachDocument(
                document -> {
                    if (documents.size() < most) {
                        documents.add(document);
                    } else {
                        leftOut[0]++;
                    }
                },
                Progress.NONE);
        String target = index;
        return new Prepared(
                server -> {
                    BulkSender sender = new BulkSender(server, target, Json.text(mapping()));
                    IOConsumer.forEach(documents, sender::add);
                    return sender.flush();
                },
                leftOut[0]);
    }

    private void forEachDocument(IOConsumer<BulkDocument> sink, Progress progress) throws IOException {
        Table<Syscall> table = SyscallOutput.table(reader.analysis().spans());
        reader.read(call -> wanted.test(call.span), call -> sink.accept(document(table, call)), progress);
    }

    /** A call's document. The id is the same in every export, so a document that is sent twice is stored once. */
    private BulkDocument document(Table<Syscall> table, Syscall call) {
        CallingThread caller = call.caller;
        String id = String.join(
                "-",
                Integer.toHexString(caller.host().name().hashCode()),
                Integer.toHexString(caller.tid()),
                Long.toHexString(call.start),
                Long.toHexString(call.duration()),
                Integer.toHexString(call.name().hashCode()));
        Map<String, @Nullable Object> document =
                Json.object(TIME, Instant.EPOCH.plusNanos(call.start).toString());
        document.putAll(table.toMap(call));
        document.values().removeIf(value -> value == null || value.equals(""));
        document.computeIfPresent(
                "quality", (name, flags) -> List.of(call.quality().split(" ")));
        return new BulkDocument(index, id, Json.text(document));
    }
}
