package org.spanwake.cli.watch;

import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.apache.commons.io.function.IOSupplier;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.delivery.BulkExport;
import org.spanwake.engine.internal.output.delivery.Delivery;
import org.spanwake.engine.internal.output.traces.ExportFormat;
import org.spanwake.engine.internal.output.traces.ExportJob;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;

/**
 * Sends each window's slow requests, or their system calls, to one server. That runs beside the analysis, so a server
 * that is slow or absent costs only its own data.
 */
public final class Destination {
    private static final int MOST_REQUESTS = 100;
    private static final int MOST_CALLS = 50_000;

    /** Reads what is to be sent, and returns the work of sending it, which needs no chunk. */
    private interface Export {
        IOSupplier<Delivery> prepare(Analysis analysis, IntPredicate wanted, Pipeline pipeline, Consumer<String> say)
                throws IOException;
    }

    private final HttpEndpoint server;
    private final Export export;
    private CompletableFuture<Void> sending = CompletableFuture.completedFuture(null);

    private Destination(HttpEndpoint server, Export export) {
        this.server = server;
        this.export = export;
    }

    public static Destination ofSpans(HttpEndpoint server, ExportFormat format) {
        return new Destination(
                server,
                (analysis, wanted, pipeline, say) ->
                        () -> format.send(new ExportJob(analysis, wanted, Progress.NONE), server));
    }

    public static Destination ofSystemCalls(HttpEndpoint server, String index) {
        return new Destination(server, (analysis, wanted, pipeline, say) -> {
            BulkExport.Prepared calls = new BulkExport(pipeline.syscalls(analysis), wanted, index).prepare(MOST_CALLS);
            if (calls.leftOut() > 0) {
                say.accept(server + " gets only the first " + Words.count(MOST_CALLS, "system call") + " of a window.");
            }
            return () -> calls.sender().apply(server);
        });
    }

    /** Starts to send a window. {@code onFailure} is told, on any thread, what the server did not get. */
    void send(WindowReport report, Pipeline pipeline, Consumer<String> onFailure) {
        Consumer<String> fail =
                reason -> onFailure.accept("window " + report.number() + " was not sent in full: " + reason);
        if (report.slow().isEmpty()) {
            return;
        } else if (!sending.isDone()) {
            fail.accept(server + " is still busy with an earlier one.");
            return;
        }
        Analysis analysis = report.summary().analysis();
        BitSet roots = new BitSet();
        report.slow().stream().limit(MOST_REQUESTS).forEach(roots::set);
        try {
            IOSupplier<Delivery> work = export.prepare(
                    analysis,
                    span -> span != Spans.NONE && roots.get(analysis.tree().root(span)),
                    pipeline,
                    fail);
            sending = CompletableFuture.runAsync(
                    () -> deliver(work, fail), task -> new Thread(task, "spanwake-sender").start());
        } catch (IOException e) {
            fail.accept(InputException.describe(e));
        }
    }

    private static void deliver(IOSupplier<Delivery> work, Consumer<String> fail) {
        try {
            Delivery delivery = work.get();
            if (!delivery.isComplete()) {
                fail.accept(delivery.describe());
            }
        } catch (IOException e) {
            fail.accept(InputException.describe(e));
        } catch (RuntimeException e) {
            fail.accept("internal error: " + e + ". Please report it.");
        }
    }

    /** Waits a while for the last window to be sent. Returns whether it was. */
    boolean finish(Duration patience) {
        return sending.thenApply(done -> true)
                .completeOnTimeout(false, patience.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }

    @Override
    public String toString() {
        return server.toString();
    }
}
