package org.spanwake.engine.internal.export;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.http.Server;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.spanfile.BadRecord;
import org.spanwake.engine.internal.spanfile.JsonRecord;
import org.spanwake.engine.internal.text.Words;

/** Sends items to a bulk API in batches. Items that the server is too busy for are sent again; others are counted. */
final class BulkSender {
    private static final String JSON = "application/json";
    private static final int BATCH_CHARS = 2 << 20;
    private static final int ATTEMPTS = 6;
    private static final long FIRST_PAUSE_MILLIS = 250;
    private static final int TOO_LARGE = 413;
    private static final int BUSY = 429;

    private final Server server;
    private final String index;
    private final Delivery delivery;
    private final List<String> batch = new ArrayList<>();
    private long chars;

    BulkSender(Server server, String index) {
        this.server = server;
        this.index = index;
        delivery = new Delivery(server, "document");
    }

    /** An index that is there already takes the mapping too, unless its own conflicts with it. */
    void prepare(String mapping) throws IOException {
        Server.Reply reply = server.put("/" + index, JSON, bytes("{\"mappings\":" + mapping + "}"));
        if (!reply.isSuccess() && reply.text().contains("already_exists")) {
            reply = server.put("/" + index + "/_mapping", JSON, bytes(mapping));
            if (reply.status() == 400) {
                throw delivery.failure(server + ": the index " + index + " has a mapping that conflicts ("
                        + server.quote(problem(parse(reply))) + "). Name another with --index.");
            }
        }
        if (!reply.isSuccess()) {
            throw delivery.failure(server.refusal(reply));
        } else if (!parse(reply).has("acknowledged")) {
            throw foreign();
        }
    }

    void add(String item) throws IOException {
        batch.add(item);
        chars += item.length();
        if (chars >= BATCH_CHARS) {
            flush();
        }
    }

    Delivery finish() throws IOException {
        flush();
        return delivery;
    }

    private void flush() throws IOException {
        if (!batch.isEmpty()) {
            send(batch, 1);
        }
        batch.clear();
        chars = 0;
    }

    private void send(List<String> items, int attempt) throws IOException {
        Server.Reply reply;
        try {
            reply = server.post("/" + index + "/_bulk", "application/x-ndjson", bytes(String.join("", items)));
        } catch (RecordingException e) {
            throw delivery.failure(String.valueOf(e.getMessage()));
        }
        if (reply.status() == TOO_LARGE && items.size() > 1) {
            send(items.subList(0, items.size() / 2), attempt);
            send(items.subList(items.size() / 2, items.size()), attempt);
            return;
        } else if (!reply.isSuccess()) {
            throw delivery.failure(server.refusal(reply));
        }
        List<String> again = sortOut(items, parse(reply));
        if (again.size() == items.size() && attempt == ATTEMPTS) {
            throw delivery.failure(server + ": it was still too busy for " + Words.count(again.size(), "document")
                    + " after " + ATTEMPTS + " attempts. Run the export again later: no document is stored twice.");
        } else if (!again.isEmpty()) {
            Server.pause(Duration.ofMillis(FIRST_PAUSE_MILLIS << (attempt - 1)), () -> {});
            // Only an attempt in which nothing got through counts against the server.
            send(again, again.size() == items.size() ? attempt + 1 : attempt);
        }
    }

    /** Counts what was taken or rejected, and returns the rest. */
    private List<String> sortOut(List<String> items, JsonRecord response) throws RecordingException {
        List<String> again = new ArrayList<>();
        int rejected = 0;
        String remark = "";
        try {
            List<JsonRecord> results = response.objects("items");
            if (results.size() != items.size()) {
                throw foreign();
            }
            for (int i = 0; i < items.size(); i++) {
                JsonRecord result = results.get(i).object("index");
                if (result.integer("status") == BUSY) {
                    again.add(items.get(i));
                } else if (result.integer("status") / 100 != 2) {
                    remark = rejected++ == 0 ? problem(result) : remark;
                }
            }
        } catch (BadRecord e) {
            throw foreign();
        }
        delivery.add(items.size() - again.size(), rejected, remark);
        return again;
    }

    private static String problem(JsonRecord failed) {
        JsonRecord error = failed.object("error");
        return error.text("type") + ": " + error.text("reason");
    }

    private JsonRecord parse(Server.Reply reply) throws IOException {
        try {
            return JsonRecord.read(new ByteArrayInputStream(reply.body()));
        } catch (JsonProcessingException | BadRecord e) {
            throw foreign();
        }
    }

    private RecordingException foreign() {
        return delivery.failure(server + ": its reply is not that of Elasticsearch or OpenSearch. Give the address of"
                + " one, without an index; its port is usually 9200.");
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
