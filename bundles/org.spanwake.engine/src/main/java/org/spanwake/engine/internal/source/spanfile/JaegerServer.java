package org.spanwake.engine.internal.source.spanfile;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.HttpEndpoint.Reply;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/** Fetches traces by id from Jaeger's query service. All its versions offer that, but not all offer searching. */
public final class JaegerServer {
    private static final int CONNECTIONS = 4;
    private static final int POLL_MILLIS = 100;

    /**
     * The routes to a trace, in the order in which they are tried. Each asks for the raw trace, as Jaeger otherwise
     * gives some spans new ids, which would not match the sync events. The first is internal and may be removed. The
     * second is stable, but serves raw traces only from Jaeger 1.65, whose name for the parameter is now deprecated.
     */
    private static final List<String> ROUTES =
            List.of("/api/traces/%s?raw=true", "/api/v3/traces/%s?rawTraces=true&raw_traces=true");

    /** Jaeger's own words, on either route, for a trace that it lacks. Any other 404 is about the path. */
    private static final Pattern NO_SUCH_TRACE = Pattern.compile("(?i)trace not found|no traces found");

    private static final Pattern ANSWER = Pattern.compile("\"(data|result|resourceSpans)\"\\s*:");
    private static final Pattern ANY_SPAN = Pattern.compile("(?i)\"span_?id\"");

    /** Takes the JSON of one trace. */
    @FunctionalInterface
    public interface Receiver {
        void accept(TraceId trace, byte[] json) throws IOException;
    }

    private final HttpEndpoint server;

    /** The route on which Jaeger has answered, once it has. */
    private volatile @Nullable String route;

    public JaegerServer(HttpEndpoint server) {
        this.server = server;
    }

    /** The ids of the traces that sync events name. */
    public static List<TraceId> tracesOf(Spans spans) {
        return IntStream.range(0, spans.size())
                .mapToObj(spans::trace)
                .distinct()
                .toList();
    }

    /** Passes each trace that the server has to the receiver, in order and on this thread. Returns their number. */
    public int fetch(List<TraceId> traces, Receiver receiver, Progress progress) throws IOException {
        ExecutorService pool = Executors.newFixedThreadPool(CONNECTIONS);
        Deque<Future<Reply>> pending = new ArrayDeque<>();
        int found = 0;
        try {
            for (int done = 0; done < traces.size(); done++) {
                double fraction = (double) done / traces.size();
                // The first request is sent alone, so that a wrong address or header is tried only once.
                while (pending.size() < (done == 0 ? 1 : CONNECTIONS) && done + pending.size() < traces.size()) {
                    TraceId trace = traces.get(done + pending.size());
                    pending.add(pool.submit(() -> get(trace)));
                }
                Reply reply = await(pending.remove(), () -> progress.report("Fetching traces", fraction));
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

    /** Asks for a trace. The first call finds the route; if none serves, it returns the reply on the first. */
    private Reply get(TraceId trace) throws IOException {
        List<Reply> failures = new ArrayList<>();
        for (String candidate : route == null ? ROUTES : List.of(route)) {
            Reply reply = server.get(candidate.formatted(trace));
            if (lacksTrace(reply) || (reply.isSuccess() && isJson(reply))) {
                route = candidate;
                return reply;
            } else if (reply.status() != 404 && !reply.isSuccess()) {
                return reply;
            }
            failures.add(reply);
        }
        return failures.get(0);
    }

    private static boolean isJson(Reply reply) {
        return reply.text().stripLeading().startsWith("{");
    }

    private static boolean lacksTrace(Reply reply) {
        return reply.status() == 404 && NO_SUCH_TRACE.matcher(reply.text()).find();
    }

    /** Waits for a reply. It reports progress several times a second, which lets the user cancel. */
    private static Reply await(Future<Reply> reply, Runnable report) throws ExecutionException, InterruptedException {
        while (true) {
            report.run();
            try {
                return reply.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                continue;
            }
        }
    }

    /** Returns false if Jaeger does not know the trace. Throws if the reply is a refusal or is not from Jaeger. */
    private boolean holdsTrace(Reply reply) throws InputException {
        if (lacksTrace(reply)) {
            return false;
        } else if (!reply.isSuccess()) {
            throw new InputException(server.refusal(reply));
        } else if (!isJson(reply)) {
            throw new InputException(server + ": its reply is not JSON. Give the address of Jaeger's UI, without"
                    + " /search or /api, and a header if a login page is in the way.");
        }
        Optional<String> error;
        try {
            error = reply.error();
        } catch (IOException e) {
            throw new InputException(
                    server + ": its reply is cut off or damaged. Try again, and check any proxy on the way.");
        }
        if (error.isPresent() && !NO_SUCH_TRACE.matcher(error.get()).find()) {
            throw new InputException(server.failure(error.get()));
        } else if (error.isEmpty() && !ANSWER.matcher(reply.text()).find()) {
            throw new InputException(server + ": its reply is not Jaeger's (" + server.quote(reply.text())
                    + "). Give the address of Jaeger's UI.");
        }
        return error.isEmpty() && ANY_SPAN.matcher(reply.text()).find();
    }

    @Override
    public String toString() {
        return server.toString();
    }
}
