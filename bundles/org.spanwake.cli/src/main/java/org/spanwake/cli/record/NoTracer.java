package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Stands for tracefs under {@code --no-kernel}, where only the emitters' rings are recorded. */
final class NoTracer implements Tracer {
    @Override
    public List<String> script(String workload) {
        return List.of(workload);
    }

    @Override
    public Totals finish() {
        return new Totals(SyncEvents.NO_EMITTER, List.of());
    }

    @Override
    public void rotate(Path chunk) throws IOException {
        Files.createDirectory(chunk);
    }

    @Override
    public long snapshotBytes() {
        return 0;
    }

    @Override
    public Optional<Path> snapshot(long maxBytes, Path suggested) throws IOException {
        return Optional.of(Files.createDirectory(suggested));
    }
}
