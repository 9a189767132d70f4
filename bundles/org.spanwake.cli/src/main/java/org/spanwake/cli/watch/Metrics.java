package org.spanwake.cli.watch;

import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;

/** Serves the windows' totals to Prometheus, in a bounded number of series. */
public final class Metrics implements Closeable {
    /** Further operations share one set of series, until one of these has had no request for an hour. */
    static final int MOST_OPERATIONS = 100;

    private static final long IDLE_NANOS = TimeUnit.HOURS.toNanos(1);
    private static final int LONGEST_NAME = 200;
    private static final Labels OTHER = new Labels("(other)", "(other)");
    private static final double NANOS_PER_SECOND = 1e9;

    private record Labels(String service, String operation) {}

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Histogram durations = Histogram.builder()
            .name("spanwake_request_duration_seconds")
            .help("Latency of requests.")
            .labelNames("service", "operation")
            .classicOnly()
            .classicUpperBounds(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
            .withoutExemplars()
            .register(registry);
    private final Counter causes = counter(
            "spanwake_request_cause_seconds_total",
            "Time on the critical paths of requests, by its cause.",
            "service",
            "operation",
            "cause");
    private final Counter slow =
            counter("spanwake_slow_requests_total", "Requests that were slow.", "service", "operation");
    private final Counter overlong = counter(
            "spanwake_requests_longer_than_overlap_total", "Requests that began too early to be explained in full.");
    private final Counter windows =
            counter("spanwake_windows_total", "Windows that were analysed, and that were skipped.", "outcome");
    private final Counter unsent =
            counter("spanwake_failed_deliveries_total", "Times that a server did not get all of a window.");
    private final Gauge findings = Gauge.builder()
            .name("spanwake_finding_severity")
            .help("Each finding in the latest window: 0 for none or info, 1 for warning, 2 for critical.")
            .labelNames("finding")
            .withoutExemplars()
            .register(registry);
    private final Gauge latest = Gauge.builder()
            .name("spanwake_window_end_timestamp_seconds")
            .help("When the latest window ended.")
            .withoutExemplars()
            .register(registry);

    /** When each operation that has its own series last had a request. */
    private final Map<Labels, Long> lastSeen = new HashMap<>();

    private final Set<String> findingIds = new HashSet<>();
    private @Nullable HTTPServer server;

    public Metrics() {
        windows.initLabelValues("analysed");
        windows.initLabelValues("skipped");
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name(name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    /** Starts to serve, and returns the URL. */
    public String serve(InetSocketAddress address) throws InputException {
        String host =
                address.getHostString().contains(":") ? "[" + address.getHostString() + "]" : address.getHostString();
        try {
            server = HTTPServer.builder()
                    .inetAddress(address.getAddress())
                    .port(address.getPort())
                    .registry(registry)
                    .buildAndStart();
            return "http://" + host + ":" + server.getPort() + "/metrics";
        } catch (IOException e) {
            throw new InputException("metrics cannot be served on " + host + ":" + address.getPort() + " ("
                    + e.getMessage() + "). Give another port with --metrics, or --no-metrics.");
        }
    }

    void add(WindowReport report) {
        long now = report.window().end();
        forgetIdle(now);
        for (Operation operation : report.summary().operations()) {
            Labels labels = labels(operation.service(), operation.name(), now);
            var histogram = durations.labelValues(labels.service, labels.operation);
            operation.durations().stream().forEach(nanos -> histogram.observe(nanos / NANOS_PER_SECOND));
            for (Cause cause : Cause.ALL) {
                causes.labelValues(labels.service, labels.operation, Words.id(cause))
                        .inc(operation.all().in(cause) / NANOS_PER_SECOND);
            }
            slow.initLabelValues(labels.service, labels.operation);
        }
        Spans spans = report.window().spans();
        for (int request : report.slow()) {
            Labels labels = labels(spans.service(request), spans.operation(request), now);
            slow.labelValues(labels.service, labels.operation).inc();
        }
        Map<String, Integer> severities = report.findings().stream()
                .collect(Collectors.toMap(
                        Finding::id, finding -> finding.severity().ordinal(), Math::max));
        findingIds.addAll(severities.keySet());
        findingIds.forEach(id -> findings.labelValues(id).set(severities.getOrDefault(id, 0)));
        overlong.inc(report.window().overlong().size());
        latest.set(now / NANOS_PER_SECOND);
        windows.labelValues("analysed").inc();
    }

    void skipped(long count) {
        windows.labelValues("skipped").inc(count);
    }

    void deliveryFailed() {
        unsent.inc();
    }

    private Labels labels(String service, String operation, long now) {
        Labels labels = new Labels(label(service), label(operation));
        if (lastSeen.size() >= MOST_OPERATIONS && !lastSeen.containsKey(labels)) {
            return OTHER;
        }
        lastSeen.put(labels, now);
        return labels;
    }

    /** Half of a surrogate pair becomes "?" on its way out, so it must not tell two series apart. */
    private static String label(String name) {
        return new String(
                StringUtils.left(Words.printable(name), LONGEST_NAME).getBytes(StandardCharsets.UTF_8),
                StandardCharsets.UTF_8);
    }

    private void forgetIdle(long now) {
        for (Labels labels : List.copyOf(lastSeen.keySet())) {
            if (now - lastSeen.getOrDefault(labels, now) > IDLE_NANOS) {
                lastSeen.remove(labels);
                durations.remove(labels.service, labels.operation);
                slow.remove(labels.service, labels.operation);
                Cause.ALL.forEach(cause -> causes.remove(labels.service, labels.operation, Words.id(cause)));
            }
        }
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
    }
}
