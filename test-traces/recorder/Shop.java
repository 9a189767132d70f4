import com.sun.net.httpserver.HttpServer;
import io.jaegertracing.internal.JaegerSpan;
import io.jaegertracing.internal.JaegerTracer;
import io.jaegertracing.internal.reporters.NoopReporter;
import io.jaegertracing.internal.samplers.ConstSampler;
import java.io.FileWriter;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.URL;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.lttng.ust.agent.jul.LttngLogHandler;

/** An HTTP service on the real Jaeger client whose requests share one lock. Emits the Java dialect. */
public class Shop {
    static final String SOURCE = "io.jaegertracing.internal.JaegerTracer";
    static final Logger SYNC = Logger.getLogger(SOURCE);
    static final JaegerTracer TRACER = new JaegerTracer.Builder("shop")
            .withSampler(new ConstSampler(true))
            .withReporter(new NoopReporter())
            .withTraceId128Bit()
            .build();
    static final StringBuffer ROWS = new StringBuffer();
    static final Object STOCK = new Object();
    static final boolean TERSE = System.getenv("TERSE") != null;

    interface Work {
        long run(JaegerSpan span) throws Exception;
    }

    static String message(JaegerSpan span) {
        return TERSE ? span.context().toString().replaceAll("(^|:)0+(?=[0-9a-f])", "$1") : span.toString();
    }

    static long cpu() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    static void spin(long ms) {
        double sum = 0;
        for (long end = cpu() + ms * 1_000_000; cpu() < end || sum < 0; ) {
            for (int i = 0; i < 20_000; i++) {
                sum += i;
            }
        }
    }

    static void traced(String op, JaegerSpan parent, String cause, Work work) throws Exception {
        JaegerSpan span = TRACER.buildSpan(op).asChildOf(parent).start();
        SYNC.logp(Level.INFO, SOURCE + "$SpanBuilder", "start", message(span));
        long cpu = cpu();
        long start = System.nanoTime();
        long waited = work.run(span);
        long elapsed = System.nanoTime() - start;
        long used = cpu() - cpu;
        SYNC.logp(Level.INFO, JaegerSpan.class.getName(), TERSE ? "finish" : "finishWithDuration", message(span));
        span.finish();
        var c = span.context();
        ROWS.append(String.format(
                "%016x%016x,%016x,%016x,shop,%s,%d,%d,%d,,%s,%d%n",
                c.getTraceIdHigh(),
                c.getTraceIdLow(),
                c.getSpanId(),
                c.getParentId(),
                op,
                span.getStart() * 1000,
                elapsed,
                used,
                cause,
                waited));
    }

    static long reserve(JaegerSpan span) {
        long asked = System.nanoTime();
        synchronized (STOCK) {
            long waited = System.nanoTime() - asked;
            SYNC.logp(Level.INFO, JaegerSpan.class.getName(), "log", span.context() + " lock acquired");
            spin(40);
            return waited;
        }
    }

    public static void main(String[] args) throws Exception {
        LttngLogHandler handler = new LttngLogHandler();
        SYNC.setUseParentHandlers(false);
        SYNC.addHandler(handler);
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 8080), 0);
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.createContext("/", exchange -> {
            try (exchange) {
                traced("POST /checkout", null, "", root -> {
                    traced("reserve stock", root, "lock", Shop::reserve);
                    traced("charge card", root, "sleep", span -> {
                        Thread.sleep(30);
                        return 30_000_000;
                    });
                    return 0;
                });
                exchange.sendResponseHeaders(200, -1);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
        server.start();
        Callable<Object> call =
                () -> new URL("http://127.0.0.1:8080/").openStream().readAllBytes();
        var clients = Executors.newFixedThreadPool(3);
        clients.invokeAll(java.util.Collections.nCopies(60, call));
        new ProcessBuilder("lttng", "start").start().waitFor();
        ROWS.setLength(0);
        if (System.getenv("COLLECT") != null) {
            Executors.newSingleThreadScheduledExecutor()
                    .scheduleWithFixedDelay(System::gc, 100, 300, TimeUnit.MILLISECONDS);
        }
        clients.invokeAll(java.util.Collections.nCopies(Integer.parseInt(args[0]), call));
        new ProcessBuilder("lttng", "stop").start().waitFor();
        try (var out = new FileWriter(System.getenv("SPANS"), true)) {
            out.write(ROWS.toString());
        }
        handler.close();
        System.exit(0);
    }
}
