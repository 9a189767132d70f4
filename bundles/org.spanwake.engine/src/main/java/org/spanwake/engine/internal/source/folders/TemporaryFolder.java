package org.spanwake.engine.internal.source.folders;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** A folder that is deleted on closing, or when Ctrl-C ends the process before that. */
final class TemporaryFolder implements AutoCloseable {
    private final Path path =
            Files.createTempDirectory("spanwake-").toAbsolutePath().normalize();
    private final Thread atExit = new Thread(() -> FileUtils.deleteQuietly(path.toFile()));

    TemporaryFolder() throws IOException {
        Runtime.getRuntime().addShutdownHook(atExit);
    }

    Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        try {
            Runtime.getRuntime().removeShutdownHook(atExit);
        } catch (IllegalStateException exiting) {
            return;
        }
        FileUtils.deleteDirectory(path.toFile());
    }
}
