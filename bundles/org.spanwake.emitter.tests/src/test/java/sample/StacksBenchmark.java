package sample;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * What stacks, and the hooks on virtual threads, add to the request of {@link ServiceBenchmark}. That one spins by the
 * clock, which would hide a sampler's interruptions, so here a request is a fixed amount of work. The client takes
 * seven JVMs in turns. Each waits about 7 ms for its socket in between, which has a stack only with a lower threshold.
 */
public final class StacksBenchmark {
    private static final int WARM_UP = 15_000;
    private static final int MEASURED = 3000;

    /** About half a millisecond. */
    private static final int STEPS = 240_000;

    private static final List<String> VARIANTS = List.of(
            "no agent",
            "no agent, again",
            "not recorded",
            "ring",
            "ring and stacks",
            "ring, waits 1 ms",
            "ring, samples 20");
    private static volatile long sink;

    private StacksBenchmark() {}

    /**
     * The arguments are platform or virtual, Spanwake's folder, and a folder for recordings. A service gets its
     * client's port in place of the last two.
     */
    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 2) {
            Socket client = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[1]));
            Tracer tracer = OtelApp.tracer("plain");
            Executor threads = arguments[0].equals("platform")
                    ? Runnable::run
                    : (Executor) Executors.class
                            .getMethod("newVirtualThreadPerTaskExecutor")
                            .invoke(null);
            threads.execute(() -> serve(tracer, client));
            Thread.currentThread().join();
        }
        List<Process> processes = new ArrayList<>();
        List<Process> recorders = new ArrayList<>();
        List<Socket> services = new ArrayList<>();
        try (ServerSocket door = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            for (String variant : VARIANTS) {
                Process service = new ProcessBuilder(
                                System.getProperty("java.home") + "/bin/java",
                                variant.startsWith("no agent")
                                        ? "-Dagent=none"
                                        : "-javaagent:" + arguments[1] + "/emitters/spanwake-agent.jar",
                                "-Dspanwake.transport=ring",
                                variant.contains("waits") ? "-Dspanwake.stacks.wait.ms=1" : "-Dwaits=usual",
                                variant.contains("samples") ? "-Dspanwake.stacks.sample.ms=20" : "-Dsamples=usual",
                                "-cp",
                                System.getProperty("java.class.path"),
                                StacksBenchmark.class.getName(),
                                arguments[0],
                                String.valueOf(door.getLocalPort()))
                        .inheritIO()
                        .start();
                processes.add(service);
                services.add(door.accept());
                time(services.get(services.size() - 1), 0);
                if (variant.startsWith("ring")) {
                    recorders.add(record(arguments[1], Path.of(arguments[2], variant), service));
                }
            }
            measure(arguments[0], processes, services);
        } finally {
            processes.forEach(Process::destroy);
        }
        for (Process recorder : recorders) {
            recorder.errorReader().lines().forEach(System.err::println);
        }
    }

    private static Process record(String home, Path folder, Process service) throws IOException {
        Process recorder = new ProcessBuilder(
                        home + "/bin/spanwake",
                        "record",
                        "--no-kernel",
                        "--tracer=tracefs",
                        folder.endsWith("ring") ? "--no-stacks" : "--no-summary",
                        "--output=" + folder,
                        "--pid=" + service.pid())
                .start();
        String said = recorder.errorReader().readLine();
        if (said == null || !said.contains("recording to")) {
            throw new IOException(said);
        }
        return recorder;
    }

    private static void measure(String threads, List<Process> processes, List<Socket> services) throws IOException {
        takeTurns(services, WARM_UP, 0);
        takeTurns(services, MEASURED / 4, 1);
        long[] before = processes.stream().mapToLong(StacksBenchmark::cpuNanos).toArray();
        long[][] nanos = takeTurns(services, MEASURED, 1);
        Arrays.stream(nanos).forEach(Arrays::sort);
        for (int i = 0; i < nanos.length; i++) {
            System.out.printf(
                    "Java %d, %-8s %-16s median %.1f us, mean %.1f us, mean of the best 99%% %.1f us, CPU %.0f us%n",
                    Runtime.version().feature(),
                    threads,
                    VARIANTS.get(i),
                    nanos[i][MEASURED / 2] / 1e3,
                    Arrays.stream(nanos[i]).average().orElseThrow() / 1e3,
                    Arrays.stream(nanos[i], 0, MEASURED * 99 / 100).average().orElseThrow() / 1e3,
                    (cpuNanos(processes.get(i)) - before[i]) / 1e3 / MEASURED);
        }
    }

    private static long cpuNanos(Process process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos();
    }

    private static long[][] takeTurns(List<Socket> services, int rounds, int size) throws IOException {
        long[][] nanos = new long[services.size()][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int turn = 0; turn < nanos.length; turn++) {
                int service = (round + turn) % nanos.length;
                nanos[service][round] = time(services.get(service), size);
            }
        }
        return nanos;
    }

    private static long time(Socket service, int size) throws IOException {
        long start = System.nanoTime();
        service.getOutputStream().write(size);
        if (service.getInputStream().read() < 0) {
            throw new IOException("a service has ended");
        }
        return System.nanoTime() - start;
    }

    private static void serve(Tracer tracer, Socket client) {
        try (client) {
            for (int size = client.getInputStream().read();
                    size >= 0;
                    size = client.getInputStream().read()) {
                int steps = Math.max(1000, size * STEPS);
                traced(tracer, "GET /orders/{id}", () -> {
                    traced(tracer, "load", () -> work(steps));
                    traced(tracer, "render", () -> work(steps));
                });
                client.getOutputStream().write(1);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        System.exit(0);
    }

    private static void traced(Tracer tracer, String name, Runnable work) {
        Span span = tracer.spanBuilder(name).startSpan();
        try (var scope = span.makeCurrent()) {
            work.run();
        }
        span.end();
    }

    private static void work(int steps) {
        long value = sink;
        for (int i = 0; i < steps; i++) {
            value = (value ^ value >>> 7) * 6364136223846793005L + 1;
        }
        sink = value;
    }
}
