import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A service whose requests wait for threads that have no span: a lock's holder, a producer or a collector. The
 * arguments are a workload, the share of requests that are sampled, the mean milliseconds between requests, and the
 * file for the truth, which has a row for each sampled request.
 */
public class JvmWaits {
    static final long SECONDS = 8;
    static final StringBuffer TRUTH = new StringBuffer("trace_id,thread,start_ns,elapsed_ns,blocked_ns\n");
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final BlockingQueue<Object> TOKENS = new LinkedBlockingQueue<>();
    static volatile CompletableFuture<Object> loaded = CompletableFuture.completedFuture("");
    static volatile Object kept;

    /** Starts a workload's background work. Returns the part of a request that may have to wait. */
    static Callable<?> start(String workload) {
        Runnable read = () -> kept = workload;
        Runnable update = () -> Service.spin(15);
        return switch (workload) {
            case "monitor" -> {
                refreshOften(() -> inMonitor(JvmWaits::refresh));
                yield () -> inMonitor(read);
            }
            case "lock" -> {
                refreshOften(() -> inLock(JvmWaits::refresh));
                yield () -> inLock(read);
            }
            case "busy-monitor" -> () -> inMonitor(update);
            case "busy-lock" -> () -> inLock(update);
            case "future" -> {
                refreshOften(() -> {
                    loaded = new CompletableFuture<>();
                    refresh();
                    loaded.complete("");
                });
                yield () -> loaded.get();
            }
            case "queue" -> {
                repeat("token-maker", () -> {
                    Service.spin(20);
                    Service.sleep(70);
                    if (TOKENS.isEmpty()) {
                        TOKENS.add("");
                    }
                });
                yield TOKENS::take;
            }
            case "much-garbage" -> garbage(400_000, 32_000);
            case "garbage" -> garbage(400_000, 12_000);
            case "little-garbage" -> garbage(20_000, 1_500);
            default -> throw new IllegalArgumentException(workload);
        };
    }

    static Object inMonitor(Runnable work) {
        synchronized (MONITOR) {
            work.run();
        }
        return work;
    }

    static Object inLock(Runnable work) {
        LOCK.lock();
        try {
            work.run();
        } finally {
            LOCK.unlock();
        }
        return work;
    }

    static void refresh() {
        Service.spin(150);
        Service.sleep(200);
        Service.spin(50);
    }

    static void refreshOften(Runnable refresh) {
        repeat("cache-refresh", () -> {
            Service.sleep(600);
            refresh.run();
        });
    }

    static void repeat(String thread, Runnable step) {
        Runnable loop = () -> {
            while (true) {
                step.run();
            }
        };
        new Thread(loop, thread).start();
    }

    /** Keeps a list of {@code live} objects, which each collection must mark. A request drops some kilobytes. */
    static Callable<?> garbage(int live, int kilobytes) {
        Object[] list = {};
        for (int i = 0; i < live; i++) {
            list = new Object[] {list};
        }
        Object[] cache = list;
        return () -> {
            for (int i = 0; i < kilobytes / 32; i++) {
                kept = new byte[32 << 10];
            }
            return cache;
        };
    }

    /** The nanoseconds that this thread has run or waited for a CPU, by the kernel's accounting. */
    static long awake() throws IOException {
        String[] fields =
                Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ");
        return Service.THREADS.getCurrentThreadCpuTime() + Long.parseLong(fields[1]);
    }

    static Object request(Tracer tracer, Callable<?> wait) throws Exception {
        long awake = awake();
        long start = System.nanoTime();
        Span span = tracer.spanBuilder("look up").startSpan();
        try (var scope = span.makeCurrent()) {
            Service.spin(2);
            wait.call();
            Service.spin(2);
        }
        span.end();
        long elapsed = System.nanoTime() - start;
        long blocked = Math.max(0, elapsed - (awake() - awake));
        if (span.getSpanContext().isSampled()) {
            TRUTH.append(new StringBuilder(span.getSpanContext().getTraceId())
                    .append(',')
                    .append(Thread.currentThread().getName())
                    .append(',')
                    .append(start)
                    .append(',')
                    .append(elapsed)
                    .append(',')
                    .append(blocked)
                    .append('\n'));
        }
        return span;
    }

    static Tracer tracer(double sampled) {
        return SdkTracerProvider.builder()
                .setSampler(Sampler.traceIdRatioBased(sampled))
                .build()
                .get("catalog");
    }

    public static void main(String[] args) throws Exception {
        Tracer unsampled = tracer(0);
        Tracer tracer = tracer(Double.parseDouble(args[1]));
        ExecutorService workers = Service.pool("worker", 12);
        Service.serve(workers, 100, () -> request(unsampled, () -> null));
        Callable<?> wait = start(args[0]);
        int gap = Integer.parseInt(args[2]);
        Random random = new Random(1);
        for (long end = System.nanoTime() + SECONDS * 1_000_000_000; System.nanoTime() < end; ) {
            Service.sleep(gap / 2 + random.nextInt(gap));
            workers.submit(() -> request(tracer, wait));
        }
        workers.shutdown();
        workers.awaitTermination(1, TimeUnit.MINUTES);
        Files.writeString(Path.of(args[3]), TRUTH);
        System.exit(0);
    }
}
