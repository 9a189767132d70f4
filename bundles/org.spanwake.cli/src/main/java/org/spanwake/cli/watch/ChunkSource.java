package org.spanwake.cli.watch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Where the chunks come from. */
public interface ChunkSource {
    /** Waits a moment, and returns the folders of the chunks that have been finished since the last call. */
    List<Path> poll(Consumer<String> say) throws IOException;

    /** Whether the last chunk has been returned. */
    boolean hasEnded();

    /** Whether the chunks are of Spanwake's own recorder, and so are of one session and may be deleted. */
    boolean isOwn();
}
