package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What records the kernel's events, and the sync events that do not come through {@link SpanRings}. Closing it undoes
 * all that it has set up, and so does a kill of this process. The steps that a tracer has no need of do nothing.
 */
interface Tracer extends AutoCloseable {
    /** What a source of events has recorded. Each of the losses tells the user what to do. */
    record Totals(SyncEvents syncEvents, List<String> losses) {
        Totals plus(Totals other) {
            return new Totals(
                    syncEvents.compareTo(other.syncEvents) < 0 ? other.syncEvents : syncEvents,
                    Stream.concat(losses.stream(), other.losses.stream()).toList());
        }
    }

    /** What a recording does, as lines of a shell script around the line that runs the command or waits. */
    List<String> script(String workload);

    /** Sets everything up, or fails with the remedy. */
    default void prepare() throws IOException {}

    default void start() throws IOException {}

    /** Fails if the recording has. */
    default void check() throws IOException {}

    /** Ends the recording. All of it is then in the output folder, unless it is a flight recorder's. */
    Totals finish() throws IOException;

    /** Moves all so far to a new folder, and goes on. No event is lost or repeated. */
    void rotate(Path chunk) throws IOException;

    /** Lists the threads again, so that the next chunk can be read by itself. */
    default void dumpState() throws IOException {}

    /** The most that a snapshot can take. This and the following are for the flight recorder. */
    long snapshotBytes();

    /** Starts or stops looking for a slow request among this tracer's own sync events. */
    default void watchForSlowRequest(boolean watch) throws IOException {}

    default boolean sawSlowRequest() throws IOException {
        return false;
    }

    /** Stops tracing, so that nothing is overwritten while it is copied. */
    default void pause() throws IOException {}

    /**
     * Saves the newest events in a new folder, which is the suggested one or beside it. Empty if {@code maxBytes} is
     * too few.
     */
    Optional<Path> snapshot(long maxBytes, Path suggested) throws IOException;

    default void resume() throws IOException {}

    @Override
    default void close() throws IOException {}
}
