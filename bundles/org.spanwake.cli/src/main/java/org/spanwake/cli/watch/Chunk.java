package org.spanwake.cli.watch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * A finished stretch of one session's recording, in a folder of its own.
 *
 * @param number it rises by one from each chunk of a session to the next
 * @param begin in Unix nanoseconds, as is {@code end}
 */
record Chunk(Path folder, long number, long begin, long end) {
    /** Reads the times of a chunk from its packets' headers. Its name ends with its number. */
    static Chunk read(Path folder) throws IOException {
        try (Pipeline pipeline = new Pipeline(List.of(folder), Progress.NONE)) {
            for (List<TraceFolder> host : pipeline.traceFolders()) {
                LongSummaryStatistics times = host.get(0).extent().get();
                if (times.getCount() > 0) {
                    return new Chunk(folder, numberOf(folder), times.getMin(), times.getMax());
                }
            }
        }
        throw new InputException(folder + ": this chunk has no events.");
    }

    static long numberOf(Path folder) {
        String name = String.valueOf(folder.getFileName());
        return Long.parseLong(name.substring(name.lastIndexOf('-') + 1));
    }

    /** The folder that has all chunks of its session. */
    Path session() {
        return folder.resolveSibling("");
    }

    long length() {
        return end - begin;
    }
}
