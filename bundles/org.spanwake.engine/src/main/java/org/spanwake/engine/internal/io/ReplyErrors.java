package org.spanwake.engine.internal.io;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds an error in a server's JSON reply, in the forms that servers and the gateways before them use. */
final class ReplyErrors {
    private static final Set<String> KEYS =
            Set.of("error", "errors", "status", "success", "ok", "code", "message", "msg");

    private ReplyErrors() {}

    /** The first error in a row of JSON documents. Their other properties are not kept in memory. */
    static Optional<String> in(byte[] body) throws IOException {
        try (JsonParser parser = Json.checked(Json.MAPPER.createParser(body))) {
            while (parser.nextToken() == JsonToken.START_OBJECT) {
                ObjectNode verdict = Json.MAPPER.createObjectNode();
                for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                    if (parser.nextToken() != JsonToken.VALUE_NULL && KEYS.contains(key)) {
                        verdict.set(key, Json.MAPPER.readTree(parser));
                    } else {
                        parser.skipChildren();
                    }
                }
                if (isFailure(verdict)) {
                    return Optional.of(words(verdict));
                }
            }
        }
        return Optional.empty();
    }

    private static boolean isFailure(JsonNode verdict) {
        return hasContent(verdict.path("error"))
                || verdict.path("error").booleanValue()
                || hasContent(verdict.path("errors"))
                || verdict.path("status").asText().matches("(?i)error|fail.*|unauthori[sz]ed|forbidden|[45]\\d\\d")
                || !verdict.path("code").asText().matches("(?i)|0|2\\d\\d|ok|success")
                || !verdict.path("success").asBoolean(true)
                || !verdict.path("ok").asBoolean(true);
    }

    /** Elasticsearch's {@code "errors": true} has none: it only says that some items have their own. */
    private static boolean hasContent(JsonNode value) {
        return value.size() > 0 || (value.isTextual() && !value.asText().isBlank());
    }

    private static String words(JsonNode verdict) {
        return Stream.of("message", "msg", "reason", "error")
                .flatMap(key -> verdict.findValues(key).stream())
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .findFirst()
                .orElseGet(verdict::toString);
    }
}
