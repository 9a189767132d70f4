package org.spanwake.engine.internal.output.traces;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.function.IOBiFunction;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.output.delivery.Delivery;

/**
 * A format of {@code spanwake export}. To add one, write a class with a method that writes it, and list it in {@link
 * #ALL}.
 *
 * @param id its name after {@code --format}
 * @param title its name in a list for people
 * @param extension the usual end of a file's name, without the dot
 * @param sender null for a format that no server takes
 */
public record ExportFormat(
        String id,
        String title,
        String extension,
        IOBiConsumer<ExportJob, Writer> writer,
        @Nullable IOBiFunction<ExportJob, HttpEndpoint, Delivery> sender) {
    public static final List<ExportFormat> ALL = List.of(
            new ExportFormat("otlp", "OTLP traces", "json", OtlpFormat::write, OtlpFormat::send),
            new ExportFormat("jaeger", "Jaeger traces", "json", JaegerFormat::write),
            new ExportFormat("zipkin", "Zipkin traces", "json", ZipkinFormat::write, ZipkinFormat::send),
            new ExportFormat("perfetto", "Perfetto trace", "json", PerfettoFormat::write),
            new ExportFormat(
                    "perfetto-waits", "Perfetto trace, with a slice for each wait", "json", PerfettoFormat::writeWaits),
            new ExportFormat("folded", "Folded stacks for a flame graph", "folded", FoldedFormat::write),
            new ExportFormat("dot", "Graphviz graph around the slowest request", "dot", DotFormat::write));

    private ExportFormat(String id, String title, String extension, IOBiConsumer<ExportJob, Writer> writer) {
        this(id, title, extension, writer, null);
    }

    public void write(ExportJob job, Writer out) throws IOException {
        writer.accept(job, out);
    }

    public boolean canSend() {
        return sender != null;
    }

    public Delivery send(ExportJob job, HttpEndpoint server) throws IOException {
        return requireNonNull(sender).apply(job, server);
    }
}
