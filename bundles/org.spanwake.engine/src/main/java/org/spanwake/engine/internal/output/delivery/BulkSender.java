package org.spanwake.engine.internal.output.delivery;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.HttpEndpoint.Reply;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.output.delivery.Delivery.Encoding;
import org.spanwake.engine.internal.output.delivery.Delivery.Protocol;

/**
 * Sends documents to the bulk API of Elasticsearch or OpenSearch. They replace those of an earlier export, unless the
 * server only lets them be created: a data stream does so, and so does the right {@code create_doc}.
 */
final class BulkSender {
    private static final int BATCH_CHARS = 2 << 20;
    private static final int BAD_REQUEST = 400;
    private static final int FORBIDDEN = 403;
    private static final int ALREADY_STORED = 409;
    private static final int BUSY = 429;
    private static final String WRONG_SERVER =
            "its reply is not that of Elasticsearch or OpenSearch. Give the address of one, without an index;"
                    + " its port is usually 9200.";

    private final HttpEndpoint server;
    private final Delivery delivery;
    private final Protocol<BulkDocument> protocol;
    private final List<BulkDocument> batch = new ArrayList<>();
    private long batchChars;
    private String action = BulkDocument.INDEX;

    BulkSender(HttpEndpoint server, String index, String mapping) throws IOException {
        this.server = server;
        delivery = new Delivery(server, "document");
        Encoding<BulkDocument> lines = new Encoding<>("application/x-ndjson", this::body);
        protocol = new Protocol<>("/" + index + "/_bulk", List.of(lines), this::outcome, WRONG_SERVER);
        try {
            setMapping(index, mapping);
        } catch (JsonProcessingException | BadRecordException e) {
            throw delivery.failure(server + ": " + WRONG_SERVER);
        }
    }

    /** Creates the index. If it exists, the mapping is added to it, which fails if the two conflict. */
    private void setMapping(String index, String mapping) throws IOException {
        Reply reply = put("/" + index, "{\"mappings\":" + mapping + "}");
        // The servers have no code of error for a data stream or an alias, only these words.
        boolean dataStream = reply.status() == BAD_REQUEST && reply.text().contains("data stream");
        boolean exists = !reply.isSuccess() && !dataStream && reply.text().matches("(?s).*already[ _]exists.*");
        reply = exists ? put("/" + index + "/_mapping", mapping) : reply;
        if (dataStream || reply.status() == FORBIDDEN) {
            delivery.note(
                    "The mapping was not set, as " + (dataStream ? index + " is a data stream" : "that was forbidden")
                            + "; --mapping FILE writes it, for an index template.");
        } else if (exists && reply.status() == BAD_REQUEST) {
            throw delivery.failure(server + ": the index " + index + " has a mapping that conflicts ("
                    + server.quote(problem(reply.json())) + "). Name another with --index.");
        } else if (!reply.isSuccess()) {
            throw delivery.failure(server.refusal(reply));
        } else if (reply.error().isPresent()) {
            throw delivery.failure(server.failure(reply.error().orElseThrow()));
        } else if (!reply.json().has("acknowledged")) {
            throw new BadRecordException("it has no acknowledgement");
        }
    }

    private Reply put(String path, String json) throws IOException {
        return server.upload("PUT", path, "application/json", json.getBytes(StandardCharsets.UTF_8));
    }

    void add(BulkDocument document) throws IOException {
        batch.add(document);
        batchChars += document.json().length();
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

    private byte[] body(List<BulkDocument> documents) {
        return documents.stream()
                .map(document -> document.lines(action))
                .collect(Collectors.joining())
                .getBytes(StandardCharsets.UTF_8);
    }

    private Delivery.Outcome<BulkDocument> outcome(List<BulkDocument> documents, Reply reply) throws IOException {
        List<JsonRecord> results = reply.json().objects("items", item -> item.object(action));
        if (results.size() != documents.size()) {
            throw new BadRecordException("it has another number of items");
        }
        boolean replacing = action.equals(BulkDocument.INDEX);
        List<BulkDocument> again = new ArrayList<>();
        List<JsonRecord> rejected = new ArrayList<>();
        for (int i = 0; i < documents.size(); i++) {
            JsonRecord result = results.get(i);
            long status = result.integer("status");
            if (status == BUSY) {
                again.add(documents.get(i));
            } else if (status == ALREADY_STORED && !replacing) {
                delivery.note("Those that it already had were not replaced.");
            } else if (status / 100 != 2 && replacing && mayOnlyCreate(result)) {
                action = BulkDocument.CREATE;
                again.add(documents.get(i));
            } else if (status / 100 != 2) {
                rejected.add(result);
            }
        }
        return new Delivery.Outcome<>(again, rejected.size(), rejected.isEmpty() ? "" : problem(rejected.get(0)));
    }

    private static boolean mayOnlyCreate(JsonRecord failed) {
        String problem = problem(failed);
        return problem.startsWith("security_exception") || problem.contains("op_type of create");
    }

    private static String problem(JsonRecord failed) {
        JsonRecord error = failed.object("error");
        return error.text("type") + ": " + error.text("reason");
    }
}
