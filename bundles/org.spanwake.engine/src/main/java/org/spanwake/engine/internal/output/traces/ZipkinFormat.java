package org.spanwake.engine.internal.output.traces;

import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.output.delivery.Delivery;

/** Writes traces as Zipkin's JSON, version 2. Times are microseconds, tags are strings, and there are no links. */
final class ZipkinFormat {
    private static final int ACCEPTED = 202;
    private static final Pattern PORT = Pattern.compile("[1-9]\\d{0,4}");
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern IPV4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
    private static final Pattern IPV6_CHARACTERS = Pattern.compile("\\p{XDigit}*:[\\p{XDigit}:.]+");

    private ZipkinFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        Json.writeList("", "", out, list -> ExportedTraces.forEachSpan(job, span -> list.accept(span(span))));
    }

    static Delivery send(ExportJob job, HttpEndpoint server) throws IOException {
        Delivery delivery = new Delivery(server, "span");
        Delivery.Protocol<ExportedSpan> protocol = new Delivery.Protocol<>(
                server.hasPath() ? "" : "/api/v2/spans",
                List.of(new Delivery.Encoding<>(
                        "application/json",
                        batch -> Json.text(
                                        batch.stream().map(ZipkinFormat::span).toList())
                                .getBytes(StandardCharsets.UTF_8))),
                (batch, reply) -> outcome(reply),
                "its reply is not Zipkin's. Give the address of a Zipkin server, whose port is usually 9411.");
        ExportedTraces.forEachBatch(job, batch -> delivery.send(batch, protocol));
        return delivery;
    }

    /** Zipkin's API takes a batch whole, and answers with 202. A web server that takes anything says 200. */
    private static Delivery.Outcome<ExportedSpan> outcome(HttpEndpoint.Reply reply) {
        if (reply.status() != ACCEPTED && reply.body().length > 0) {
            throw new BadRecordException("it has a body");
        }
        return new Delivery.Outcome<>(List.of(), 0, "");
    }

    private static Object span(ExportedSpan span) {
        SpanDetails details = span.details();
        Map<String, String> tags = new LinkedHashMap<>();
        details.tags().forEach(tag -> tags.put(tag.key(), Json.flat(tag.value())));
        if (details.error() != null) {
            tags.put("error", details.error());
        }
        boolean remote = details.kind() != Kind.UNSPECIFIED && details.kind() != Kind.INTERNAL;
        return Json.present(
                "traceId",
                span.trace().toString(),
                "id",
                ExportedSpan.hex(span.id()),
                "parentId",
                span.parent() == 0 ? null : ExportedSpan.hex(span.parent()),
                "name",
                span.operation(),
                "kind",
                remote ? details.kind().name() : null,
                // Zero would mean "not set".
                "timestamp",
                Math.max(1, span.start() / 1000),
                // Zipkin reads a duration of zero as a missing one.
                "duration",
                Math.max(1, JaegerFormat.micros(span)),
                "localEndpoint",
                Map.of("serviceName", span.service()),
                "remoteEndpoint",
                remoteEndpoint(tags, details.kind()),
                "annotations",
                details.logs().stream().map(ZipkinFormat::annotation).toList(),
                "tags",
                tags);
    }

    /**
     * The other side of a call, from the tags of OpenTracing or OpenTelemetry; null if they name none. Receivers refuse
     * a whole batch for a malformed address or port, so such a value stays only a tag.
     */
    private static @Nullable Object remoteEndpoint(Map<String, String> tags, Kind kind) {
        // On a server's span, server.address is its own side.
        boolean calls = kind == Kind.CLIENT || kind == Kind.PRODUCER;
        String server = calls ? tags.get("server.address") : null;
        String peer = tags.get("network.peer.address");
        String port = first(
                ZipkinFormat::isPort,
                tags.get("peer.port"),
                tags.get("network.peer.port"),
                calls ? tags.get("server.port") : null);
        String name = first(text -> !isIpv4(text) && !isIpv6(text), server);
        Map<String, @Nullable Object> endpoint = Json.present(
                "serviceName", tags.getOrDefault("peer.service", name),
                "ipv4", first(ZipkinFormat::isIpv4, tags.get("peer.ipv4"), peer, server),
                "ipv6", first(ZipkinFormat::isIpv6, tags.get("peer.ipv6"), peer, server),
                "port", port.isEmpty() ? null : Integer.valueOf(port));
        return endpoint.isEmpty() ? null : endpoint;
    }

    /** The first value that is there and valid, or the empty string. */
    private static String first(Predicate<String> valid, @Nullable String... values) {
        for (String value : values) {
            if (value != null && valid.test(value)) {
                return value;
            }
        }
        return "";
    }

    private static boolean isPort(String text) {
        return PORT.matcher(text).matches() && Integer.parseInt(text) <= 0xFFFF;
    }

    private static boolean isIpv4(String text) {
        return IPV4.matcher(text).matches();
    }

    private static boolean isIpv6(String text) {
        try {
            // URI checks the syntax and, unlike InetAddress, never looks a name up.
            return IPV6_CHARACTERS.matcher(text).matches() && new URI("//[" + text + "]").getHost() != null;
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static Object annotation(SpanDetails.Note log) {
        return Json.object("timestamp", log.time() / 1000, "value", log.text());
    }
}
