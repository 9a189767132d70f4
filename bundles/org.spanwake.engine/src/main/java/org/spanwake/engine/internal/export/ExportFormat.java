package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.spanwake.engine.internal.http.Server;

/** A format of {@code spanwake export}. To add one, implement this and list it in {@link #ALL}. */
public interface ExportFormat {
    List<ExportFormat> ALL = List.of(
            new OtlpFormat(),
            new JaegerFormat(),
            new ZipkinFormat(),
            new PerfettoFormat(),
            new FoldedFormat(),
            new DotFormat());

    /** Its name after {@code --format}. */
    String id();

    /** Its name in a list for people. */
    String title();

    /** The usual end of a file's name, without the dot. */
    default String extension() {
        return "json";
    }

    void write(ExportJob job, Writer out) throws IOException;

    /** A format that a server can take. */
    interface Sendable extends ExportFormat {
        /** Goes on after a server has rejected some items, and stops where it refuses a whole batch. */
        Delivery send(ExportJob job, Server server) throws IOException;
    }
}
