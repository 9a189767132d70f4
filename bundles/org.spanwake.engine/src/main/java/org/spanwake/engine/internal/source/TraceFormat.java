package org.spanwake.engine.internal.source;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.spanwake.engine.internal.model.Counters;

/** Recognises and opens traces of one format. To add one, implement this and list it in {@code Recording.FORMATS}. */
public interface TraceFormat {
    /** Whether a file or a folder is a trace of this format, going by a quick look. */
    boolean isTrace(Path path);

    /** If a file with these first bytes is a part of such a trace, says why the folder that it is in is no trace. */
    Optional<String> whyNoTrace(byte[] head);

    /** Opens traces of this format, and groups them into a source for each host. Skipped traces are counted. */
    List<TraceSource> open(List<Path> traces, Counters counters) throws IOException;
}
