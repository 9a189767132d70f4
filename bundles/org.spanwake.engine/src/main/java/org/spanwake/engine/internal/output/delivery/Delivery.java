package org.spanwake.engine.internal.output.delivery;

import static java.util.Objects.requireNonNull;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOBiFunction;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.HttpEndpoint.Reply;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.text.Words;

/** Sends the batches of an export to a server, and counts the items that it accepted and rejected. */
public final class Delivery {
    private static final int MOST_REMARKS = 3;
    private static final int TOO_LARGE = 413;

    /** What a server answers to a body that it cannot decode. Elastic's APM Server says 400 to JSON, not 415. */
    private static final Set<Integer> NOT_DECODED = Set.of(400, 415);

    /** The largest body to send. It is below the 4 MiB limit of many receivers. */
    private static final int MOST_BYTES = 3 << 20;

    /** How often in a row a server may be too busy for every item of a batch. */
    private static final int ATTEMPTS = 6;

    /**
     * What a server did with a batch.
     *
     * @param again the items to send again, such as those that it was too busy for
     * @param remark what it said of those that it rejected; may be empty
     */
    public record Outcome<T>(List<T> again, long rejected, String remark) {}

    /** One way to write a batch as the body of a request. */
    public record Encoding<T>(String contentType, Function<List<T>, byte[]> body) {}

    /**
     * How to send a batch to one kind of server, and how to read its reply.
     *
     * @param encodings tried in turn on the first batch, until the server can decode one
     * @param outcome reads the reply to a batch. It throws {@link BadRecordException} or an {@link IOException} for an
     *     unexpected reply
     * @param wrongServer what to tell the user after an unexpected reply
     */
    public record Protocol<T>(
            String path,
            List<Encoding<T>> encodings,
            IOBiFunction<List<T>, Reply, Outcome<T>> outcome,
            String wrongServer) {}

    private final HttpEndpoint server;
    private final String noun;
    private final Set<String> remarks = new LinkedHashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();

    /** The server's answers to the encodings that it could not decode. The next encoding is the one in use. */
    private final List<Reply> undecoded = new ArrayList<>();

    private long accepted;
    private long rejected;
    private long batches;

    /** {@code noun} is what messages call one item, such as "span". */
    public Delivery(HttpEndpoint server, String noun) {
        this.server = server;
        this.noun = noun;
    }

    /**
     * Sends a batch, and retries the items that the server is too busy for. Rejected items are only counted. It throws
     * if the server refuses the whole batch.
     */
    public <T> void send(List<T> batch, Protocol<T> protocol) throws IOException {
        for (List<T> left = batch; !left.isEmpty(); ) {
            List<T> items = left;
            RetryPolicy<List<T>> retries = RetryPolicy.<List<T>>builder()
                    .handleIf((busy, failure) -> failure == null && busy.size() == items.size())
                    .withMaxAttempts(ATTEMPTS)
                    .withBackoff(Duration.ofMillis(250), Duration.ofMinutes(1))
                    .build();
            try {
                left = Failsafe.with(retries).get(() -> post(items, protocol));
            } catch (FailsafeException e) {
                throw failure(String.valueOf(requireNonNull(e.getCause()).getMessage()));
            }
            if (left.size() == items.size()) {
                throw failure(server + ": it was still too busy for " + Words.count(left.size(), noun) + " after "
                        + ATTEMPTS + " attempts. Run the export again later: no " + noun + " is stored twice.");
            }
        }
    }

    /** Posts items, in halves if they are too large for one request. Returns those to send again. */
    private <T> List<T> post(List<T> items, Protocol<T> protocol) throws IOException {
        Encoding<T> encoding = protocol.encodings.get(undecoded.size());
        byte[] body = encoding.body.apply(items);
        Reply reply = body.length > MOST_BYTES && items.size() > 1
                ? null
                : server.upload("POST", protocol.path, encoding.contentType, body);
        if (reply == null || (reply.status() == TOO_LARGE && items.size() > 1)) {
            List<T> busy = new ArrayList<>(post(items.subList(0, items.size() / 2), protocol));
            busy.addAll(post(items.subList(items.size() / 2, items.size()), protocol));
            return busy;
        } else if (batches == 0 && NOT_DECODED.contains(reply.status())) {
            undecoded.add(reply);
            if (undecoded.size() < protocol.encodings.size()) {
                return post(items, protocol);
            }
            // A 400 may say what is wrong with the batch, while a 415 is only about its encoding.
            throw new InputException(server.refusal(Collections.min(undecoded, Comparator.comparing(Reply::status))));
        } else if (!reply.isSuccess()) {
            throw new InputException(server.refusal(reply));
        }
        try {
            Optional<String> error = reply.text().stripLeading().startsWith("{") ? reply.error() : Optional.empty();
            if (error.isPresent()) {
                throw new InputException(server.failure(error.get()));
            }
            Outcome<T> outcome = protocol.outcome.apply(items, reply);
            count(items.size() - outcome.again.size(), outcome);
            return outcome.again;
        } catch (InputException e) {
            throw e;
        } catch (IOException | BadRecordException e) {
            throw new InputException(server + ": " + protocol.wrongServer);
        }
    }

    private void count(long answered, Outcome<?> outcome) {
        long refused = Math.max(0, Math.min(answered, outcome.rejected));
        accepted += answered - refused;
        rejected += refused;
        batches += answered > 0 ? 1 : 0;
        if (!outcome.remark.isBlank() && remarks.size() < MOST_REMARKS) {
            remarks.add(server.quote(outcome.remark));
        }
    }

    /** Adds a sentence of ours to what {@link #describe} says. */
    void note(String sentence) {
        notes.add(sentence);
    }

    /** An error that also says what had been delivered before it. */
    InputException failure(String problem) {
        return new InputException(problem + (batches == 0 ? " Nothing was delivered." : " Before that: " + describe()));
    }

    public boolean isComplete() {
        return rejected == 0;
    }

    public String describe() {
        return server + " accepted " + Words.count(accepted, noun)
                + (rejected == 0 ? "" : " and rejected " + Words.number(rejected)) + ", in " + Words.number(batches)
                + (batches == 1 ? " batch." : " batches.")
                + notes.stream().map(note -> " " + note).collect(Collectors.joining())
                + (remarks.isEmpty() ? "" : " It said: " + String.join("; ", remarks));
    }
}
