package org.spanwake.engine.internal.export;

import java.util.LinkedHashSet;
import java.util.Set;
import org.spanwake.engine.internal.http.Server;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.text.Words;

/** How much of an export a server took. */
public final class Delivery {
    private static final int MOST_REMARKS = 3;

    private final Server server;
    private final String noun;
    private final Set<String> remarks = new LinkedHashSet<>();
    private long accepted;
    private long rejected;
    private long batches;

    /** The noun names one item, such as "span". */
    public Delivery(Server server, String noun) {
        this.server = server;
        this.noun = noun;
    }

    /** Notes a batch that the server answered with success. Its remark may be empty. */
    public void add(long items, long rejectedItems, String remark) {
        long refused = Math.max(0, Math.min(items, rejectedItems));
        accepted += items - refused;
        rejected += refused;
        batches++;
        if (!remark.isBlank() && remarks.size() < MOST_REMARKS) {
            remarks.add(server.quote(remark));
        }
    }

    /** The error for a batch that did not get through, with what had before it. */
    public RecordingException failure(String problem) {
        return new RecordingException(
                problem + " " + (batches == 0 ? "Nothing was delivered." : "Before that: " + describe()));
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
