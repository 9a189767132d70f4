package org.spanwake.cli;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.workbench.PluginJars;
import picocli.CommandLine;

/** The option that says where the plugin's jars come from. */
final class SiteOption {
    @CommandLine.Option(
            names = "--site",
            paramLabel = "FOLDER",
            description = "Take the plugin from an unpacked update site, in place of the one that Spanwake came with.")
    @Nullable
    Path site;

    PluginJars jars() throws IOException {
        return PluginJars.ofSite(site == null ? home() : site);
    }

    /** The folder that the command line's archive was unpacked to. Its own jar is in {@code lib/} there. */
    static Path home() {
        String jar =
                Main.class.getProtectionDomain().getCodeSource().getLocation().toString();
        return Path.of(URI.create(jar)).resolve("../..").normalize();
    }
}
