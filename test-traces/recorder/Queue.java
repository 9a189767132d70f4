import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.lttng.ust.agent.jul.LttngLogHandler;

/** Queue monitor|fair THREADS ROUNDS: threads whose requests all queue on one of a JVM's locks. */
public class Queue {
    static final String SOURCE = "io.jaegertracing.internal.JaegerTracer";
    static final Logger SYNC = Logger.getLogger(SOURCE);
    static final Object MONITOR = new Object();
    static final ReentrantLock FAIR = new ReentrantLock(true);

    static void request(boolean fair, long id) {
        String context = Long.toHexString(id) + ":" + Long.toHexString(id) + ":0:1 - order";
        SYNC.logp(Level.INFO, SOURCE, "start", context);
        if (fair) {
            FAIR.lock();
            LockSupport.parkNanos(500_000);
            FAIR.unlock();
        } else {
            synchronized (MONITOR) {
                LockSupport.parkNanos(500_000);
            }
        }
        SYNC.logp(Level.INFO, SOURCE, "finish", context);
    }

    public static void main(String[] arguments) throws Exception {
        LttngLogHandler handler = new LttngLogHandler();
        SYNC.setUseParentHandlers(false);
        SYNC.addHandler(handler);
        Thread[] threads = new Thread[Integer.parseInt(arguments[1])];
        for (int i = 0; i < threads.length; i++) {
            long first = (i + 1L) << 32;
            threads[i] = new Thread(
                    () -> {
                        for (int round = Integer.parseInt(arguments[2]); round > 0; round--) {
                            request(arguments[0].equals("fair"), first + round);
                        }
                    },
                    "worker-" + i);
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        handler.close();
    }
}
