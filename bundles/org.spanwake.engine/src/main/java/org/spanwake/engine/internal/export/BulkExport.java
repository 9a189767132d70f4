package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.calls.Call;
import org.spanwake.engine.internal.calls.Caller;
import org.spanwake.engine.internal.calls.Calls;
import org.spanwake.engine.internal.http.Server;
import org.spanwake.engine.internal.recording.Progress;

/** System calls as documents for the bulk API of Elasticsearch and OpenSearch. */
public final class BulkExport {
    public static final String DEFAULT_INDEX = "spanwake-syscalls";

    private static final String TIME = "@timestamp";
    private static final Set<String> NUMBERS =
            Set.of("start_ns", "duration_ns", "result", "fd", "read_bytes", "written_bytes", "pid", "tid");

    /** Lucene refuses a term of more than 32,766 bytes, and a character can take four. */
    private static final int LONGEST_KEYWORD = 8191;

    private final Calls calls;
    private final IntPredicate wanted;
    private final String index;

    /** {@code wanted} is asked of each call's span, and of {@link Spans#NONE} for a call that has none. */
    public BulkExport(Calls calls, IntPredicate wanted, String index) {
        this.calls = calls;
        this.wanted = wanted;
        this.index = checkIndex(index);
    }

    /**
     * Returns a name that both servers take, and that needs no escaping in a URL.
     *
     * @throws IllegalArgumentException for any other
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
        for (String column : CallExport.COLUMNS) {
            properties.put(
                    column,
                    NUMBERS.contains(column) || column.equals("arguments")
                            ? Map.of("type", NUMBERS.contains(column) ? "long" : "text")
                            : JsonValues.object("type", "keyword", "ignore_above", LONGEST_KEYWORD));
        }
        return Map.of("properties", properties);
    }

    /** The body of the request that creates the index. */
    public static void writeMapping(Writer out) throws IOException {
        JsonValues.writeDocument(Map.of("mappings", mapping()), out);
    }

    public void write(Writer out, Progress progress) throws IOException {
        CallExport.each(calls, call -> wanted.test(call.span()), call -> out.write(item(call)), progress);
    }

    /** Creates the index or adds the mapping to it, and sends the documents. */
    public Delivery send(Server server, Progress progress) throws IOException {
        BulkSender sender = new BulkSender(server, index);
        sender.prepare(JsonValues.text(mapping()));
        CallExport.each(calls, call -> wanted.test(call.span()), call -> sender.add(item(call)), progress);
        return sender.finish();
    }

    /** An action and a document. The id is the same in every export, so a document that is sent twice is kept once. */
    private String item(Call call) {
        Caller caller = call.caller();
        String id = String.join(
                "-",
                Integer.toHexString(caller.host().name().hashCode()),
                Integer.toHexString(caller.tid()),
                Long.toHexString(call.start()),
                Long.toHexString(call.duration()),
                Integer.toHexString(call.name().hashCode()));
        Map<String, Object> document = new LinkedHashMap<>();
        document.put(TIME, Instant.EPOCH.plusNanos(call.start()).toString());
        List<Object> cells = CallExport.cells(call, calls.analysis().spans());
        for (int i = 0; i < cells.size(); i++) {
            String column = CallExport.COLUMNS.get(i);
            if (!cells.get(i).equals("")) {
                document.put(
                        column,
                        column.equals("quality") ? List.of(call.quality().split(" ")) : cells.get(i));
            }
        }
        return "{\"index\":{\"_index\":\"" + index + "\",\"_id\":\"" + id + "\"}}\n" + JsonValues.text(document) + "\n";
    }
}
