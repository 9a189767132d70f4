package org.spanwake.engine;

import java.io.IOException;
import java.nio.file.Path;

/**
 * Writes the recording of a Go service for the benchmark: {@code ManyGoroutines FOLDER GOROUTINES}. Each request has a
 * goroutine, which starts a second one and waits for it on a channel.
 */
public final class ManyGoroutines {
    private static final double APART_MS = 0.2;
    private static final int REQUESTS_PER_GENERATION = 500;

    private ManyGoroutines() {}

    public static void main(String[] arguments) throws IOException {
        GoLab go = new GoLab();
        for (int request = 1; request <= Integer.parseInt(arguments[1]) / 2; request++) {
            double at = 5 + request * APART_MS;
            long handler = 2L * request;
            long helper = handler + 1;
            go.begin(at, 1, handler, "GET /item").create(at + 0.01, 1, helper, "main.fetch");
            go.block(at + 0.02, 1, "chan receive", "runtime.chanrecv1 main.serve");
            go.start(at + 0.03, 2, helper).unblock(at + 0.08, 2, handler).end(at + 0.09, 2);
            go.start(at + 0.1, 1, handler).finish(at + 0.12, 1, handler);
            if (request % REQUESTS_PER_GENERATION == 0) {
                go.endGeneration();
            }
        }
        go.write(Path.of(arguments[0]));
    }
}
