package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.workbench.Launcher;
import org.spanwake.cli.workbench.TraceCompass;
import org.spanwake.engine.internal.io.InputException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code spanwake open}: shows a recording in Trace Compass. */
@Command(
        name = "open",
        description = "Shows a recording in your Trace Compass, whose installation is not changed.",
        footer = {
            "%nSPANWAKE_WORKSPACE names the workspace, which is $XDG_DATA_HOME/spanwake/workspace by default.",
            "%nExamples:",
            "  spanwake open ~/lttng-traces/incident",
            "  spanwake open --tracecompass ~/trace-compass incident.tar.xz spans.json"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class OpenCommand implements Callable<Integer> {
    static final String INSTALLATION = "The folder of Trace Compass. By default it is TRACECOMPASS_HOME, that of"
            + " 'tracecompass' on the PATH, or a trace-compass* in ~, ~/Downloads, /opt or /usr/local.";

    @CommandLine.ParentCommand
    Main main;

    @CommandLine.Parameters(
            paramLabel = "PATH",
            description = "A session folder, an archive or a span file. Several make one recording."
                    + " With none, a recording of a real service is shown.")
    List<Path> paths = List.of();

    @CommandLine.Option(names = "--tracecompass", paramLabel = "DIR", description = INSTALLATION)
    @Nullable
    Path installation;

    @Mixin
    SiteOption site = new SiteOption();

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Path> recording = new ArrayList<>();
        for (Path path : paths.isEmpty() ? List.of(SiteOption.home().resolve("sample.tar.xz")) : paths) {
            if (Files.exists(path) && !Files.isDirectory(path) && !Files.isRegularFile(path)) {
                throw new InputException(path + ": Trace Compass cannot read a pipe or a device. Save it as a file.");
            }
            recording.add(path.toRealPath());
        }
        TraceCompass found = TraceCompass.find(installation, "--tracecompass DIR");
        if (variable("DISPLAY").isEmpty() && variable("WAYLAND_DISPLAY").isEmpty()) {
            throw new IOException("there is no display: run this on a desktop, or use 'spanwake summary PATH'.");
        }
        new Launcher(found, site.jars(), workspace()).run(recording, main.err);
        return 0;
    }

    private static Path workspace() {
        return variable("SPANWAKE_WORKSPACE")
                .map(Path::of)
                .orElseGet(() -> variable("XDG_DATA_HOME")
                        .map(Path::of)
                        .orElse(Path.of(variable("HOME").orElse(System.getProperty("user.home")), ".local/share"))
                        .resolve("spanwake/workspace"))
                .toAbsolutePath();
    }

    private static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
    }
}
