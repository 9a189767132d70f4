package sample;

import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import org.spanwake.emitter.internal.Sync;

/**
 * Reads lines of NAME THREADS COUNT. That many new threads each log their name and a running number COUNT times, and
 * end. Then it prints the name, after one that says whether anything records.
 */
public final class Flood {
    private Flood() {}

    public static void main(String[] arguments) throws InterruptedException {
        // A program may well be interrupted when it builds its tracer.
        Thread.currentThread().interrupt();
        Sync.isOn();
        System.out.println(Thread.interrupted() ? "ready" : "no longer interrupted");
        for (Scanner in = new Scanner(System.in); in.hasNext(); ) {
            String name = in.next();
            List<Thread> threads = new ArrayList<>();
            int threadCount = in.nextInt();
            int count = in.nextInt();
            for (int t = 0; t < threadCount; t++) {
                String prefix = name + "-" + t + " ";
                threads.add(new Thread(() -> log(prefix, count)));
                threads.get(t).start();
            }
            log(name + "-main ", 1);
            for (Thread thread : threads) {
                thread.join();
            }
            System.out.println(name + (Sync.isOn() ? " on" : " off"));
            System.out.println(name);
        }
    }

    private static void log(String prefix, int count) {
        for (int i = 0; i < count; i++) {
            if (Sync.isOn()) {
                Sync.log("0123456789abcdef".repeat(2), "fedcba9876543210", prefix + i);
            }
        }
    }
}
