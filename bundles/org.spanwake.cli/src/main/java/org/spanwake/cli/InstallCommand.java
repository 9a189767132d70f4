package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.workbench.PluginJars;
import org.spanwake.cli.workbench.TraceCompass;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code spanwake install}: adds the plugin to an installation of Trace Compass, or removes it. */
@Command(
        name = "install",
        description = "Adds the plugin to your Trace Compass, which must be closed.",
        footer = {"%nExamples:", "  spanwake install", "  spanwake install ~/trace-compass --remove"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class InstallCommand implements Callable<Integer> {
    @CommandLine.ParentCommand
    Main main;

    @CommandLine.Parameters(arity = "0..1", paramLabel = "DIR", description = OpenCommand.INSTALLATION)
    @Nullable
    Path installation;

    @CommandLine.Option(names = "--remove", description = "Remove the plugin.")
    boolean remove;

    @Mixin
    SiteOption site = new SiteOption();

    @Override
    public Integer call() throws IOException {
        TraceCompass target = TraceCompass.find(installation, "spanwake install DIR");
        target.install(remove ? PluginJars.NONE : site.jars());
        main.err.println(
                remove
                        ? "Spanwake is removed from " + target.home() + "."
                        : "Spanwake is in " + target.home() + ". Start it, and use File > Open Recording...");
        return 0;
    }
}
