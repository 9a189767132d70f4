package org.spanwake.core;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * The output of an LTTng session that recorded requests. Trace Compass opens its traces one at a time.
 *
 * @param parts the folders in it that hold its traces and its stacks
 */
public record SessionFolder(Path folder, List<Path> parts) {
    /** The longest way from a session's folder to a file of a trace is {@code ust/uid/0/64-bit/index/FILE}. */
    private static final int DEPTH = 6;

    /** The session that a trace, or a file in a trace, is part of. Empty if there is none, or it has no requests. */
    public static Optional<SessionFolder> around(Path trace) {
        return Stream.iterate(realPath(trace), Objects::nonNull, Path::getParent)
                .limit(DEPTH)
                .filter(part -> part.endsWith("kernel") || part.endsWith("ust"))
                .map(part -> at(part.resolve("..").normalize()))
                .filter(session -> hasRequests(session.parts))
                .findFirst();
    }

    /** A session that is rotated keeps each chunk's {@code kernel/} and {@code ust/} in a folder below archives/. */
    private static SessionFolder at(Path folder) {
        Path parent = folder.resolve("..").normalize();
        return parent.endsWith("archives")
                ? withStacks(parent.resolve("..").normalize(), parent)
                : withStacks(folder, folder.resolve("kernel"), folder.resolve("ust"));
    }

    private static SessionFolder withStacks(Path folder, Path... traces) {
        Stream<Path> stacks = Stream.of(folder.resolve("jfr"), folder.resolve("go"))
                .filter(part -> {
                    String[] files =
                            part.toFile().list((unused, name) -> name.endsWith(".jfr") || name.endsWith(".trace"));
                    return files != null && files.length > 0;
                });
        return new SessionFolder(
                folder, Stream.concat(Stream.of(traces), stacks).toList());
    }

    /** Whether some paths together can be analysed, and hold any span. Input that cannot be read holds none. */
    public static boolean hasRequests(List<Path> paths) {
        try (Pipeline pipeline = new Pipeline(paths, Progress.NONE)) {
            return !pipeline.spanFiles().isEmpty() || (pipeline.missing().isEmpty() && pipeline.hasSpanEvents());
        } catch (IOException | UncheckedIOException unreadable) {
            return false;
        }
    }

    /** Follows links, which are how Trace Compass adds a trace to a project. A broken link is returned as it is. */
    public static Path realPath(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException broken) {
            return path;
        }
    }
}
