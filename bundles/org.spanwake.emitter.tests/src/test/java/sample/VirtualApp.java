package sample;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/** One virtual thread in one span, which gives up its carrier in each way in turn. */
public final class VirtualApp {
    private static final Semaphore GO = new Semaphore(0);
    private static volatile Thread virtual;
    private static volatile int step;

    private VirtualApp() {}

    public static void main(String[] arguments) throws Exception {
        Tracer tracer = OtelApp.tracer(arguments[0]);
        ExecutorService threads = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (ServerSocket door = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(door.getInetAddress(), door.getLocalPort());
                Socket server = door.accept()) {
            // The first time loads classes and starts the pollers, which can park too.
            for (String name : new String[] {"first", "second"}) {
                step = 0;
                Future<?> done = threads.submit((Callable<?>) () -> {
                    virtual = Thread.currentThread();
                    Span span = tracer.spanBuilder(name).startSpan();
                    Thread.sleep(200);
                    Thread.yield();
                    step = 1;
                    GO.acquire();
                    step = 2;
                    client.getInputStream().read();
                    span.end();
                    return span;
                });
                awaitPark(1);
                GO.release();
                awaitPark(2);
                server.getOutputStream().write(1);
                done.get();
                virtual.join();
            }
        }
        System.out.printf("JAVA=%d THREAD=%016x%n", Runtime.version().feature(), virtual.getId());
    }

    private static void awaitPark(int awaited) throws InterruptedException {
        while (step != awaited || virtual.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        Thread.sleep(20);
    }
}
