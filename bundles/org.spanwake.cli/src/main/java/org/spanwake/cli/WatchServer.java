package org.spanwake.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.watch.Destination;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.output.delivery.BulkExport;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** One {@code --to} of {@code spanwake watch}, with the options that follow it. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class WatchServer {
    /** The values of {@code --format}. */
    enum Protocol {
        OTLP,
        ZIPKIN,
        BULK
    }

    @Option(
            names = "--to",
            required = true,
            paramLabel = "URL",
            description = "Send slow requests to this server, with their waits.")
    String url;

    @Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description = "otlp (the default) or zipkin; or bulk, which sends their system calls to"
                    + " Elasticsearch or OpenSearch.")
    Protocol protocol = Protocol.OTLP;

    @Option(
            names = "--to-header",
            paramLabel = "HEADER",
            description = "'Name: value' to send to it. May be given several times. With one server, the lines"
                    + " of the variable "
                    + ExportCommand.HEADER_VARIABLE + " are sent too.")
    List<String> headers = new ArrayList<>();

    @Option(
            names = "--index",
            paramLabel = "NAME",
            converter = CallExports.IndexName.class,
            description = "For bulk: the index. The default is " + BulkExport.DEFAULT_INDEX + ".")
    @Nullable
    String index;

    Destination destination(ServerOptions options, Main main) {
        if (index != null && protocol != Protocol.BULK) {
            throw new CommandLine.ParameterException(main.subcommand(), "--index needs --format bulk.");
        }
        HttpEndpoint server = options.endpoint("--to", url, headers, ExportCommand.HEADER_VARIABLE, main);
        return protocol == Protocol.BULK
                ? Destination.ofSystemCalls(server, requireNonNullElse(index, BulkExport.DEFAULT_INDEX))
                : Destination.ofSpans(server, ExportCommand.Formats.named(protocol.name()));
    }
}
