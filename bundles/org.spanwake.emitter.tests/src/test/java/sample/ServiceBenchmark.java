package sample;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The request time of a service with the agent, against the same service without it. Each is a JVM of its own, and the
 * client takes them in turns, so that all meet the same noise. A second one without the agent shows what noise is left.
 * A request is 1 ms of work in three spans, and so has twelve sync events.
 */
public final class ServiceBenchmark {
    /** Requests with no work, enough for the JIT compiler to reach the state of a service that has run for long. */
    private static final int WARM_UP = 60_000;

    private static final int MEASURED = 6000;
    private static final List<String> VARIANTS = List.of("without", "without, again", "with the emitter");

    private ServiceBenchmark() {}

    /** The arguments are jaeger or otel, and the agent's jar. A service gets its client's port in place of that. */
    public static void main(String[] arguments) throws IOException {
        if (arguments[1].matches("\\d+")) {
            serve(arguments[0], Integer.parseInt(arguments[1]));
            return;
        }
        List<Socket> services = new ArrayList<>();
        try (ServerSocket door = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            for (String variant : VARIANTS) {
                new ProcessBuilder(
                                System.getProperty("java.home") + "/bin/java",
                                variant.startsWith("without") ? "-Dagent=none" : "-javaagent:" + arguments[1],
                                "-cp",
                                System.getProperty("java.class.path"),
                                ServiceBenchmark.class.getName(),
                                arguments[0],
                                String.valueOf(door.getLocalPort()))
                        .inheritIO()
                        .start();
                services.add(door.accept());
            }
        }
        long[][] nanos = new long[services.size()][MEASURED];
        for (int round = -WARM_UP; round < MEASURED; round++) {
            for (int turn = 0; turn < services.size(); turn++) {
                int service = Math.floorMod(round + turn, services.size());
                long start = System.nanoTime();
                services.get(service).getOutputStream().write(round < -1000 ? 0 : 1);
                if (services.get(service).getInputStream().read() < 0) {
                    throw new IOException("a service has ended");
                }
                nanos[service][Math.max(0, round)] = System.nanoTime() - start;
            }
        }
        Arrays.stream(nanos).forEach(Arrays::sort);
        for (int i = 0; i < nanos.length; i++) {
            System.out.printf(
                    "%-6s %-16s median %.1f us (%+.2f%%), mean %.1f us (%+.2f%%)%n",
                    arguments[0],
                    VARIANTS.get(i),
                    nanos[i][MEASURED / 2] / 1e3,
                    100.0 * nanos[i][MEASURED / 2] / nanos[0][MEASURED / 2] - 100,
                    mean(nanos[i]) / 1e3,
                    100 * mean(nanos[i]) / mean(nanos[0]) - 100);
        }
    }

    private static double mean(long[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    private static void serve(String library, int port) throws IOException {
        BiConsumer<String, Runnable> traced = library.equals("jaeger") ? jaeger() : otel();
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), port)) {
            InputStream requests = client.getInputStream();
            for (int millis = requests.read(); millis >= 0; millis = requests.read()) {
                long half = millis * 500_000L;
                traced.accept("GET /orders/{id}", () -> {
                    traced.accept("load", () -> work(half));
                    traced.accept("render", () -> work(half));
                });
                client.getOutputStream().write(1);
            }
        }
    }

    private static void work(long nanos) {
        for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) {
            Thread.onSpinWait();
        }
    }

    private static BiConsumer<String, Runnable> jaeger() {
        var tracer = JaegerApp.tracer("plain");
        return (name, work) -> {
            var span = tracer.buildSpan(name).start();
            try (var scope = tracer.activateSpan(span)) {
                work.run();
            }
            span.finish();
        };
    }

    private static BiConsumer<String, Runnable> otel() {
        var tracer = OtelApp.tracer("plain");
        return (name, work) -> {
            var span = tracer.spanBuilder(name).startSpan();
            try (var scope = span.makeCurrent()) {
                work.run();
            }
            span.end();
        };
    }
}
