import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Requests on virtual threads with two carriers, which wait in one way after another. The argument is the file for the
 * truth. Each row has the time that the request measured around its wait, and whom it found to have held its lock.
 */
public class VirtualWaits {
    static final Tracer TRACER = SdkTracerProvider.builder().build().get("virtual");
    static final StringBuffer TRUTH =
            new StringBuffer("trace_id,operation,thread_id,start_ns,elapsed_ns,planted_ns,holder_trace_id\n");
    static final ReentrantLock LOCK = new ReentrantLock();
    static final Object MONITOR = new Object();
    static final List<Future<?>> PENDING = new ArrayList<>();
    static ExecutorService threads;
    static int port;
    static int scale;
    static volatile String lastHolder = "";

    /** The wait, which returns the holder's trace id or nothing. */
    interface Wait extends Callable<String> {}

    interface Work {
        void run() throws Exception;
    }

    static void request(String operation, Wait wait) {
        boolean traced = scale > 0;
        PENDING.add(threads.submit(() -> {
            long start = System.nanoTime();
            Span span = traced ? TRACER.spanBuilder(operation).startSpan() : Span.getInvalid();
            long planted;
            String holder;
            try (var scope = span.makeCurrent()) {
                spin(2);
                long since = System.nanoTime();
                holder = wait.call();
                planted = System.nanoTime() - since;
                spin(2);
            }
            span.end();
            long elapsed = System.nanoTime() - start;
            String row = String.join(
                    ",",
                    span.getSpanContext().getTraceId(),
                    operation,
                    Long.toString(Thread.currentThread().getId()),
                    Long.toString(start),
                    Long.toString(elapsed),
                    Long.toString(planted),
                    holder);
            return traced ? TRUTH.append(row.concat("\n")) : TRUTH;
        }));
    }

    static void work(String operation, Work work) {
        request(operation, () -> {
            work.run();
            return "";
        });
    }

    static void finish() throws Exception {
        for (Future<?> request : PENDING) {
            request.get();
        }
        PENDING.clear();
    }

    static void spin(int millis) {
        for (long end = System.nanoTime() + scale * millis * 1_000_000L; System.nanoTime() < end; ) {
            Thread.onSpinWait();
        }
    }

    static void sleep(int millis) throws InterruptedException {
        Thread.sleep(Math.max(1, scale * millis));
    }

    static String hold(int millis) throws InterruptedException {
        String before = lastHolder;
        lastHolder = Span.current().getSpanContext().getTraceId();
        if (millis > 0) {
            spin(20);
            sleep(millis);
        }
        return millis > 0 ? "" : before;
    }

    static String inLock(int millis) throws InterruptedException {
        LOCK.lock();
        try {
            return hold(millis);
        } finally {
            LOCK.unlock();
        }
    }

    static String inMonitor(int millis) throws InterruptedException {
        synchronized (MONITOR) {
            return hold(millis);
        }
    }

    static void call() throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
            server.getOutputStream().write(1);
            server.getInputStream().read();
        }
    }

    static void serve(ServerSocket door) {
        while (true) {
            try (Socket client = door.accept()) {
                client.getInputStream().read();
                sleep(120);
                client.getOutputStream().write(1);
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Sleeps below a native frame, which keeps the carrier on every JDK. */
    static void pin() throws ReflectiveOperationException {
        VirtualWaits.class.getDeclaredMethod("sleep", int.class).invoke(null, 300);
    }

    static void round() throws Exception {
        work("sleep", () -> sleep(100));
        finish();
        work("call", VirtualWaits::call);
        finish();
        work("yield", Thread::yield);
        finish();
        request("hold lock", () -> inLock(200));
        sleep(60);
        request("lock", () -> inLock(0));
        finish();
        request("hold monitor", () -> inMonitor(200));
        sleep(60);
        request("monitor", () -> inMonitor(0));
        finish();
        // Each of these wakes from a sleep of 100 ms while both carriers are taken.
        work("behind pinned", () -> sleep(100));
        sleep(30);
        work("pin", VirtualWaits::pin);
        work("pin", VirtualWaits::pin);
        finish();
        work("behind busy", () -> sleep(100));
        sleep(30);
        work("compute", () -> spin(300));
        work("compute", () -> spin(300));
        finish();
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "2");
        threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        ServerSocket door = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
        port = door.getLocalPort();
        new Thread(() -> serve(door), "server").start();
        // Rounds with no spans and no long waits load the classes.
        for (int i = 0; i < 5; i++) {
            round();
        }
        TRACER.spanBuilder("warm up").startSpan().end();
        scale = 1;
        for (int i = 0; i < 3; i++) {
            round();
        }
        Files.writeString(Path.of(args[0]), TRUTH);
        System.exit(0);
    }
}
