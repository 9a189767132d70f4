import com.sun.net.httpserver.HttpServer;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Executors;

/**
 * The first of four services in a row, under OpenTelemetry's agent. Each computes, calls the next, and appends to the
 * file TRUTH how long it computed and slept. The last answers with the trace's id.
 */
public final class Front {
    private static final long WORK_NANOS = 40_000_000;

    public static void main(String[] arguments) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 80), 0);
        server.setExecutor(Executors.newFixedThreadPool(2));
        server.createContext("/order", exchange -> {
            long computed = compute();
            byte[] trace;
            try (InputStream reply =
                    URI.create("http://127.0.0.1:8001/route").toURL().openStream()) {
                trace = reply.readAllBytes();
            }
            String row = new String(trace, StandardCharsets.UTF_8) + ",front," + computed + ",0\n";
            Files.writeString(Path.of(System.getenv("TRUTH")), row, StandardOpenOption.APPEND);
            exchange.sendResponseHeaders(200, trace.length);
            exchange.getResponseBody().write(trace);
            exchange.close();
        });
        server.start();
    }

    private static long compute() {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        long spent = 0;
        while (spent < WORK_NANOS) {
            for (long until = System.nanoTime() + 1_000_000; System.nanoTime() < until; ) {
                Thread.onSpinWait();
            }
            spent = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
        }
        return spent;
    }
}
