import io.jaegertracing.internal.JaegerTracer;
import io.jaegertracing.internal.reporters.NoopReporter;
import io.jaegertracing.internal.samplers.ProbabilisticSampler;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Services that know nothing of Spanwake, for {@code spanwake record}. The arguments are a workload and the file for
 * its truth, which has a row for each leg: a stretch of a request on one thread, with the wait before it.
 */
public class Service {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final StringBuffer LEGS = new StringBuffer("trace_id,operation,thread,waited_ns,elapsed_ns,thread_cpu_ns\n");
    static final Object LOCK = new Object();
    static final AtomicInteger COUNT = new AtomicInteger();
    static volatile double sink;

    static void spin(long ms) {
        double sum = 0;
        for (long end = System.nanoTime() + ms * 1_000_000; System.nanoTime() < end; ) {
            for (int i = 0; i < 5_000; i++) {
                sum += i;
            }
        }
        sink = sum;
    }

    static void sleep(long ms) {
        for (long end = System.nanoTime() + ms * 1_000_000; System.nanoTime() < end; ) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
    }

    /** A virtual thread has no CPU time of its own, and gets 0. */
    static void leg(String trace, String operation, long asked, Runnable work) {
        long start = System.nanoTime();
        long cpu = THREADS.getCurrentThreadCpuTime();
        work.run();
        long used = THREADS.getCurrentThreadCpuTime() - cpu;
        long elapsed = System.nanoTime() - start;
        if (trace != null) {
            LEGS.append(new StringBuilder(trace)
                    .append(',')
                    .append(operation)
                    .append(',')
                    .append(Thread.currentThread().getName())
                    .append(',')
                    .append(start - asked)
                    .append(',')
                    .append(elapsed)
                    .append(',')
                    .append(used)
                    .append('\n'));
        }
    }

    static ExecutorService pool(String name, int size) {
        AtomicInteger number = new AtomicInteger();
        return Executors.newFixedThreadPool(size, task -> new Thread(task, name + "-" + number.incrementAndGet()));
    }

    static Tracer tracer(String service) {
        return SdkTracerProvider.builder()
                .setResource(Resource.create(Attributes.of(AttributeKey.stringKey("service.name"), service)))
                .build()
                .get(service);
    }

    static void serve(ExecutorService clients, int requests, Callable<Object> request) throws Exception {
        for (var done : clients.invokeAll(Collections.nCopies(requests, request))) {
            done.get();
        }
    }

    /** Each request parses on one pool, sleeps on a second, and queues for the one thread of a third. */
    static void hops() throws Exception {
        Tracer tracer = tracer("hops");
        Executor parsers = Context.taskWrapping(pool("parse", 1));
        Executor fetchers = Context.taskWrapping(pool("fetch", 4));
        Executor store = Context.taskWrapping(pool("store", 1));
        ExecutorService clients = pool("client", 3);
        for (String operation : new String[] {"warm up", "order"}) {
            serve(clients, 24, () -> {
                Span span = tracer.spanBuilder(operation).startSpan();
                CompletableFuture<Void> done;
                try (var scope = span.makeCurrent()) {
                    done = hop(span, operation, parsers, () -> spin(5))
                            .thenCompose(v -> hop(span, operation, fetchers, () -> sleep(20)))
                            .thenCompose(v -> hop(span, operation, store, () -> spin(40)))
                            .thenRun(span::end);
                }
                return done.get();
            });
        }
    }

    static CompletableFuture<Void> hop(Span span, String operation, Executor pool, Runnable work) {
        String trace = span.getSpanContext().getTraceId();
        try (var scope = span.makeCurrent()) {
            long asked = System.nanoTime();
            return CompletableFuture.runAsync(() -> leg(trace, operation, asked, work), pool);
        }
    }

    /** Requests on virtual threads that share two carriers and move between them, beside some on platform threads. */
    static void virtual() throws Exception {
        Tracer tracer = tracer("virtual");
        ExecutorService virtual = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        serve(pool("platform", 1), 2, () -> threeLegs(tracer, "warm up"));
        var beside = pool("client", 1).submit(() -> {
            serve(pool("platform", 1), 12, () -> threeLegs(tracer, "platform"));
            return null;
        });
        for (int round = 0; round < 4; round++) {
            serve(virtual, 6, () -> threeLegs(tracer, "virtual"));
        }
        beside.get();
    }

    static Object threeLegs(Tracer tracer, String operation) {
        Span span = tracer.spanBuilder(operation).startSpan();
        try (var scope = span.makeCurrent()) {
            leg(span.getSpanContext().getTraceId(), operation, System.nanoTime(), () -> {
                spin(10);
                sleep(30);
                spin(10);
            });
        }
        span.end();
        return span;
    }

    /** Jaeger's client at 1%: four threads share a lock, so the holder seldom has a span. */
    static void sampled() throws Exception {
        JaegerTracer tracer = new JaegerTracer.Builder("sampled")
                .withSampler(new ProbabilisticSampler(0.01))
                .withReporter(new NoopReporter())
                .withTraceId128Bit()
                .build();
        serve(pool("worker", 4), 2500, () -> {
            var span = tracer.buildSpan("reserve").start();
            try (var scope = tracer.activateSpan(span)) {
                String trace = span.context().isSampled() ? span.context().toTraceId() : null;
                long asked = System.nanoTime();
                synchronized (LOCK) {
                    leg(trace, "reserve", asked, () -> spin(4));
                }
            }
            span.finish();
            sleep(2);
            return span;
        });
    }

    /** One request in a hundred sleeps for long. */
    static void spikes() throws Exception {
        Tracer tracer = tracer("spikes");
        serve(pool("worker", 1), 330, () -> {
            boolean slow = COUNT.incrementAndGet() % 100 == 0;
            Span span = tracer.spanBuilder("look up").startSpan();
            try (var scope = span.makeCurrent()) {
                String trace = span.getSpanContext().getTraceId();
                leg(trace, slow ? "slow" : "fast", System.nanoTime(), () -> sleep(slow ? 1500 : 50));
            }
            span.end();
            return span;
        });
    }

    /** Keeps two requests under way whenever the flight recorder saves a snapshot: a long one and a short one. */
    static void paused() throws Exception {
        Tracer tracer = tracer("paused");
        var batches = pool("batch", 1).submit(() -> {
            for (int i = 0; i < 5; i++) {
                byTurns(tracer, "batch", 60);
            }
        });
        while (!batches.isDone()) {
            byTurns(tracer, "item", 1);
        }
    }

    /** A request that computes for 10 ms and sleeps for 40 ms, by turns. */
    static void byTurns(Tracer tracer, String operation, int turns) {
        Span span = tracer.spanBuilder(operation).startSpan();
        try (var scope = span.makeCurrent()) {
            leg(span.getSpanContext().getTraceId(), operation, System.nanoTime(), () -> {
                for (int turn = 0; turn < turns; turn++) {
                    spin(10);
                    sleep(40);
                }
            });
        }
        span.end();
    }

    /** Prints the median request time with the session stopped and running, by turns. A request makes two hops. */
    static void overhead() throws Exception {
        Tracer tracer = tracer("overhead");
        ExecutorService worker = Context.taskWrapping(pool("worker", 1));
        for (int round = 0; round < 14; round++) {
            String command = round % 2 == 0 ? "stop" : "start";
            new ProcessBuilder("lttng", command).start().waitFor();
            long[] nanos = new long[400];
            for (int i = 0; i < nanos.length; i++) {
                long start = System.nanoTime();
                Span span = tracer.spanBuilder("request").startSpan();
                try (var scope = span.makeCurrent()) {
                    worker.submit(Service::compute).get();
                }
                span.end();
                nanos[i] = System.nanoTime() - start;
            }
            Arrays.sort(nanos);
            System.out.println((round < 4 ? "warm-up" : command) + " " + nanos[nanos.length / 2] / 1000 + " us");
        }
    }

    static void compute() {
        long state = 1;
        for (int i = 0; i < 300_000; i++) {
            state = state * 31 + i;
        }
        sink = state;
    }

    public static void main(String[] args) throws Exception {
        Service.class.getDeclaredMethod(args[0]).invoke(null);
        Files.writeString(Path.of(args[1]), LEGS);
        System.exit(0);
    }
}
