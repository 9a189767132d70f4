package org.spanwake.engine.internal.spanfile;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.http.Server;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.sync.TraceId;

/** Fetches traces by id from Jaeger's query service. That route is in all its versions, and searching is not. */
public final class JaegerServer {
    private static final int CONNECTIONS = 4;

    /** Takes the JSON of one trace. */
    @FunctionalInterface
    public interface Receiver {
        void accept(TraceId trace, byte[] json) throws IOException;
    }

    private final Server server;

    public JaegerServer(Server server) {
        this.server = server;
    }

    /** The ids of the traces that sync events name. */
    public static List<TraceId> tracesOf(Spans spans) {
        return IntStream.range(0, spans.size())
                .mapToObj(spans::trace)
                .distinct()
                .toList();
    }

    /** Hands on the traces that the server has, in order and on the calling thread, and returns their number. */
    public int fetch(List<TraceId> traces, Receiver receiver, Progress progress) throws IOException {
        ExecutorService pool = Executors.newFixedThreadPool(CONNECTIONS);
        Deque<Future<Server.Reply>> pending = new ArrayDeque<>();
        int found = 0;
        try {
            for (int done = 0; done < traces.size(); done++) {
                double fraction = (double) done / traces.size();
                // The first goes alone, so that a wrong address or header is tried once.
                while (pending.size() < (done == 0 ? 1 : CONNECTIONS) && done + pending.size() < traces.size()) {
                    // Unless it is raw, Jaeger gives some spans new ids, which would not join.
                    String path = "/api/traces/" + traces.get(done + pending.size()) + "?raw=true";
                    pending.add(
                            pool.submit(() -> server.get(path, () -> progress.report("Fetching traces", fraction))));
                }
                Server.Reply reply = pending.remove().get();
                if (holdsTrace(reply)) {
                    receiver.accept(traces.get(done), reply.body());
                    found++;
                }
            }
            return found;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            throw e.getCause() instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } finally {
            pool.shutdownNow();
        }
    }

    private boolean holdsTrace(Server.Reply reply) throws RecordingException {
        String text = reply.text().stripLeading();
        if (reply.status() == 404 && !text.startsWith("404 page") && !text.startsWith("<")) {
            return false;
        } else if (!reply.isSuccess()) {
            throw new RecordingException(server.refusal(reply));
        } else if (!text.startsWith("{")) {
            throw new RecordingException(server + ": its reply is not JSON. Give the address of Jaeger's UI, without"
                    + " /search or /api, and a header if a login page is in the way.");
        }
        return true;
    }

    @Override
    public String toString() {
        return server.toString();
    }
}
