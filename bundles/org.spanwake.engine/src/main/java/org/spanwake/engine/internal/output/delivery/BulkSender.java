package org.spanwake.engine.internal.output.delivery;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.JsonRecord;

/** Sends documents to the bulk API of Elasticsearch or OpenSearch. */
final class BulkSender {
    private static final String JSON = "application/json";
    private static final int BATCH_CHARS = 2 << 20;
    private static final int BUSY = 429;
    private static final String FOREIGN =
            "its reply is not that of Elasticsearch or OpenSearch. Give the address of one, without an index;"
                    + " its port is usually 9200.";

    private final Delivery delivery;
    private final Delivery.Protocol<String> protocol;
    private final List<String> batch = new ArrayList<>();
    private long chars;

    /** Creates the index. One that is there already takes the mapping too, unless its own conflicts with it. */
    BulkSender(HttpEndpoint server, String index, String mapping) throws IOException {
        delivery = new Delivery(server, "document");
        protocol = new Delivery.Protocol<>(
                "/" + index + "/_bulk",
                "application/x-ndjson",
                items -> String.join("", items),
                BulkSender::outcome,
                FOREIGN);
        HttpEndpoint.Reply reply = server.upload("PUT", "/" + index, JSON, "{\"mappings\":" + mapping + "}");
        boolean exists = !reply.isSuccess() && reply.text().contains("already_exists");
        reply = exists ? server.upload("PUT", "/" + index + "/_mapping", JSON, mapping) : reply;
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
            throw delivery.failure(server + ": " + FOREIGN);
        }
    }

    void add(String item) throws IOException {
        batch.add(item);
        chars += item.length();
        if (chars >= BATCH_CHARS) {
            flush();
        }
    }

    /** Sends what is left, and returns how much has been delivered in all. */
    Delivery flush() throws IOException {
        delivery.send(batch, protocol);
        batch.clear();
        chars = 0;
        return delivery;
    }

    private static Delivery.Outcome<String> outcome(List<String> items, JsonRecord reply) {
        List<JsonRecord> results = reply.objects("items").stream()
                .map(item -> item.object("index"))
                .toList();
        if (results.size() != items.size()) {
            throw new BadRecordException("it has another number of items");
        }
        List<String> busy = IntStream.range(0, items.size())
                .filter(i -> results.get(i).integer("status") == BUSY)
                .mapToObj(items::get)
                .toList();
        List<JsonRecord> rejected = results.stream()
                .filter(result -> result.integer("status") != BUSY && result.integer("status") / 100 != 2)
                .toList();
        return new Delivery.Outcome<>(busy, rejected.size(), rejected.isEmpty() ? "" : problem(rejected.get(0)));
    }

    private static String problem(JsonRecord failed) {
        return failed.object("error").text("type") + ": "
                + failed.object("error").text("reason");
    }
}
