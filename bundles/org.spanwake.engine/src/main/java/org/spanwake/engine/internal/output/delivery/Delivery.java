package org.spanwake.engine.internal.output.delivery;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.text.Words;

/** Sends the batches of an export to a server, and counts the items that it accepted and rejected. */
public final class Delivery {
    private static final int MOST_REMARKS = 3;
    private static final int TOO_LARGE = 413;

    /** The largest body to send. It is below the 4 MiB limit of many receivers. */
    private static final int MOST_CHARS = 3 << 20;

    /** How often in a row a server may be too busy for every item of a batch. */
    private static final int ATTEMPTS = 6;

    /**
     * What a server did with a batch.
     *
     * @param busy the items that it was too busy for, which are sent again
     * @param remark what it said of those that it rejected; may be empty
     */
    public record Outcome<T>(List<T> busy, long rejected, String remark) {}

    /**
     * How to send a batch to one kind of server, and how to read its reply.
     *
     * @param outcome reads the JSON reply to a batch. It throws {@link BadRecordException} for an unexpected reply
     * @param wrongServer what to tell the user after an unexpected reply
     */
    public record Protocol<T>(
            String path,
            String contentType,
            Function<List<T>, String> body,
            BiFunction<List<T>, JsonRecord, Outcome<T>> outcome,
            String wrongServer) {}

    private final HttpEndpoint server;
    private final String noun;
    private final Set<String> remarks = new LinkedHashSet<>();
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
        String body = protocol.body.apply(items);
        HttpEndpoint.Reply reply = body.length() > MOST_CHARS && items.size() > 1
                ? null
                : server.upload("POST", protocol.path, protocol.contentType, body);
        if (reply == null || (reply.status() == TOO_LARGE && items.size() > 1)) {
            List<T> busy = new ArrayList<>(post(items.subList(0, items.size() / 2), protocol));
            busy.addAll(post(items.subList(items.size() / 2, items.size()), protocol));
            return busy;
        } else if (!reply.isSuccess()) {
            throw new InputException(server.refusal(reply));
        }
        try {
            Outcome<T> outcome = protocol.outcome.apply(items, JsonRecord.read(new ByteArrayInputStream(reply.body())));
            count(items.size() - outcome.busy.size(), outcome);
            return outcome.busy;
        } catch (JsonProcessingException | BadRecordException e) {
            throw new InputException(server + ": " + protocol.wrongServer);
        }
    }

    private void count(long answered, Outcome<?> outcome) {
        long refused = Math.max(0, Math.min(answered, outcome.rejected));
        accepted += answered - refused;
        rejected += refused;
        batches++;
        if (!outcome.remark.isBlank() && remarks.size() < MOST_REMARKS) {
            remarks.add(server.quote(outcome.remark));
        }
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
                + (remarks.isEmpty() ? "" : " It said: " + String.join("; ", remarks));
    }
}
