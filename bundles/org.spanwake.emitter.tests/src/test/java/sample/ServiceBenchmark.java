package sample;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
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
 * A request is 1 ms of work in three spans, and so has twelve sync events. With several threads, a turn sends one
 * request to each, and lasts until the last reply.
 */
public final class ServiceBenchmark {
    /**
     * Short requests, enough for the JIT compiler to reach the state of a service that has run for long. They must do
     * some work, or the first one that does would make it throw its code away just before the measuring.
     */
    private static final int WARM_UP = 60_000;

    private static final int WARM_UP_WITHOUT_JIT = 2000;
    private static final int MEASURED = 6000;
    private static final List<String> VARIANTS = List.of("without", "without, again", "with the emitter");

    private ServiceBenchmark() {}

    /**
     * The arguments are jaeger or otel, the number of threads, and the agent's jar. A service gets its client's port in
     * place of that. For another language they are its name, the number of threads, and its service's command, to which
     * {@code with} or {@code without}, the port and the number of threads are added.
     */
    public static void main(String[] arguments) throws IOException {
        int threads = Integer.parseInt(arguments[1]);
        if (arguments[2].matches("\\d+")) {
            BiConsumer<String, Runnable> traced = arguments[0].equals("jaeger") ? jaeger() : otel();
            for (int i = 0; i < threads; i++) {
                Socket client = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[2]));
                new Thread(() -> serve(traced, client)).start();
            }
            return;
        }
        Socket[][] services = new Socket[VARIANTS.size()][threads];
        try (ServerSocket door = new ServerSocket(0, threads, InetAddress.getLoopbackAddress())) {
            for (int service = 0; service < services.length; service++) {
                new ProcessBuilder(
                                command(arguments, !VARIANTS.get(service).startsWith("without"), door.getLocalPort()))
                        .inheritIO()
                        .start();
                for (int i = 0; i < threads; i++) {
                    services[service][i] = door.accept();
                }
            }
        }
        int rounds = Math.max(500, MEASURED / threads);
        long[][] nanos = new long[services.length][rounds];
        int warmUp = arguments[2].endsWith(".jar") ? WARM_UP : WARM_UP_WITHOUT_JIT;
        for (int round = -warmUp / threads; round < rounds; round++) {
            for (int turn = 0; turn < services.length; turn++) {
                int service = Math.floorMod(round + turn, services.length);
                nanos[service][Math.max(0, round)] = time(services[service], round < -1000 / threads ? 0 : 1);
            }
        }
        Arrays.stream(nanos).forEach(Arrays::sort);
        for (int i = 0; i < nanos.length; i++) {
            System.out.printf(
                    "%-6s %2d threads, %-16s median %.1f us (%+.2f%%), mean %.1f us (%+.2f%%)%n",
                    arguments[0],
                    threads,
                    VARIANTS.get(i),
                    nanos[i][rounds / 2] / 1e3,
                    100.0 * nanos[i][rounds / 2] / nanos[0][rounds / 2] - 100,
                    mean(nanos[i]) / 1e3,
                    100 * mean(nanos[i]) / mean(nanos[0]) - 100);
        }
    }

    private static List<String> command(String[] arguments, boolean withEmitter, int port) {
        if (!arguments[2].endsWith(".jar")) {
            List<String> command = new ArrayList<>(List.of(arguments).subList(2, arguments.length));
            command.addAll(List.of(withEmitter ? "with" : "without", String.valueOf(port), arguments[1]));
            return command;
        }
        return List.of(
                System.getProperty("java.home") + "/bin/java",
                withEmitter ? "-javaagent:" + arguments[2] : "-Dagent=none",
                "-cp",
                System.getProperty("java.class.path"),
                ServiceBenchmark.class.getName(),
                arguments[0],
                arguments[1],
                String.valueOf(port));
    }

    private static long time(Socket[] connections, int millis) throws IOException {
        long start = System.nanoTime();
        for (Socket connection : connections) {
            connection.getOutputStream().write(millis);
        }
        for (Socket connection : connections) {
            if (connection.getInputStream().read() < 0) {
                throw new IOException("a service has ended");
            }
        }
        return System.nanoTime() - start;
    }

    private static double mean(long[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }

    private static void serve(BiConsumer<String, Runnable> traced, Socket client) {
        try (client) {
            InputStream requests = client.getInputStream();
            for (int millis = requests.read(); millis >= 0; millis = requests.read()) {
                long half = Math.max(2000, millis * 500_000);
                traced.accept("GET /orders/{id}", () -> {
                    traced.accept("load", () -> work(half));
                    traced.accept("render", () -> work(half));
                });
                client.getOutputStream().write(1);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Spins for some time. A long step of the clock means that the thread was preempted, and counts little. */
    private static void work(long nanos) {
        for (long left = nanos, last = System.nanoTime(); left > 0; ) {
            Thread.onSpinWait();
            long now = System.nanoTime();
            left -= Math.min(50_000, (int) (now - last));
            last = now;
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
