package org.spanwake.engine.internal.output.delivery;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.output.delivery.Delivery.Protocol;

/** Sends documents to the bulk API of Elasticsearch or OpenSearch. */
final class BulkSender {
    private static final String JSON = "application/json";
    private static final int BATCH_CHARS = 2 << 20;
    private static final int BUSY = 429;
    private static final String WRONG_SERVER =
            "its reply is not that of Elasticsearch or OpenSearch. Give the address of one, without an index;"
                    + " its port is usually 9200.";

    private final Delivery delivery;
    private final Protocol<String> protocol;
    private final List<String> batch = new ArrayList<>();
    private long batchChars;

    /** Creates the index. If it exists, the mapping is added to it, which fails if the two conflict. */
    BulkSender(HttpEndpoint server, String index, String mapping) throws IOException {
        delivery = new Delivery(server, "document");
        String path = "/" + index;
        Function<List<String>, String> body = items -> String.join("", items);
        protocol = new Protocol<>(path + "/_bulk", "application/x-ndjson", body, BulkSender::outcome, WRONG_SERVER);
        HttpEndpoint.Reply reply = server.upload("PUT", path, JSON, "{\"mappings\":" + mapping + "}");
        boolean exists = !reply.isSuccess() && reply.text().contains("already_exists");
        reply = exists ? server.upload("PUT", path + "/_mapping", JSON, mapping) : reply;
        if (!reply.isSuccess() && !(exists && reply.status() == 400)) {
            throw delivery.failure(server.refusal(reply));
        }
        try {
            JsonRecord answer = JsonRecord.read(new ByteArrayInputStream(reply.body()));
            if (!reply.isSuccess()) {
                throw delivery.failure(server + ": the index " + index + " has a mapping that conflicts ("
                        + server.quote(problem(answer)) + "). Name another with --index.");
            } else if (!answer.has("acknowledged")) {
                throw new BadRecordException("it has no acknowledgement");
            }
        } catch (JsonProcessingException | BadRecordException e) {
            throw delivery.failure(server + ": " + WRONG_SERVER);
        }
    }

    void add(String item) throws IOException {
        batch.add(item);
        batchChars += item.length();
        if (batchChars >= BATCH_CHARS) {
            flush();
        }
    }

    /** Sends what is left, and returns how much has been delivered in all. */
    Delivery flush() throws IOException {
        delivery.send(batch, protocol);
        batch.clear();
        batchChars = 0;
        return delivery;
    }

    private static Delivery.Outcome<String> outcome(List<String> items, JsonRecord reply) {
        List<JsonRecord> results = reply.objects("items").stream()
                .map(item -> item.object("index"))
                .toList();
        if (results.size() != items.size()) {
            throw new BadRecordException("it has another number of items");
        }
        List<String> busy = new ArrayList<>();
        List<JsonRecord> rejected = new ArrayList<>();
        for (int i = 0; i < items.size(); i++) {
            long status = results.get(i).integer("status");
            if (status == BUSY) {
                busy.add(items.get(i));
            } else if (status / 100 != 2) {
                rejected.add(results.get(i));
            }
        }
        return new Delivery.Outcome<>(busy, rejected.size(), rejected.isEmpty() ? "" : problem(rejected.get(0)));
    }

    private static String problem(JsonRecord failed) {
        JsonRecord error = failed.object("error");
        return error.text("type") + ": " + error.text("reason");
    }
}
