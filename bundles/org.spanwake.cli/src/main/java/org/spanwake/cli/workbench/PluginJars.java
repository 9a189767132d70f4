package org.spanwake.cli.workbench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.io.InputException;

/** The jars of Spanwake's plugin, which are named {@code BUNDLE_VERSION.jar}. */
public record PluginJars(List<Path> files) {
    public static final PluginJars NONE = new PluginJars(List.of());

    private static final String PREFIX = "org.spanwake.";

    /** The jars of an unpacked update site, or of the command line's folder, which is laid out like one. */
    public static PluginJars ofSite(Path site) throws IOException {
        PluginJars jars = in(site.resolve("plugins"));
        if (jars.files.isEmpty()) {
            throw new InputException(site + " has no plugins/" + PREFIX + "*.jar. Unpack Spanwake's archive again,"
                    + " or name an unpacked update site with --site.");
        }
        return jars;
    }

    static PluginJars in(Path folder) {
        return new PluginJars(TraceCompass.children(folder, Pattern.quote(PREFIX) + ".+_.+\\.jar"));
    }

    /** Copies the jars into a folder. A jar that is there already is replaced in one step. */
    void copyTo(Path folder) throws IOException {
        for (Path jar : files) {
            Path partial = folder.resolve("." + jar.getFileName() + ".part");
            try {
                Files.copy(jar, partial, StandardCopyOption.REPLACE_EXISTING);
                Files.move(partial, folder.resolve(jar.getFileName()), StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        }
    }

    /** Deletes the plugin's other versions from a folder. */
    void deleteOthersIn(Path folder) throws IOException {
        for (Path jar : in(folder).files) {
            if (files.stream().noneMatch(kept -> jar.endsWith(kept.getFileName()))) {
                Files.delete(jar);
            }
        }
    }

    /**
     * Returns the text of a {@code bundles.info} with these jars in place of any earlier ones of Spanwake's.
     *
     * @param location the URI of their folder, with a final slash. It may be relative to the installation
     */
    String listedIn(String bundleList, String location) {
        Stream<String> ours = files.stream().map(jar -> {
            String name = jar.getFileName().toString();
            String bundleAndVersion = name.replaceFirst("\\.jar$", "").replaceFirst("_", ",");
            return bundleAndVersion + "," + location.replace(",", "%2C") + name + ",4,false";
        });
        return Stream.concat(bundleList.lines().filter(line -> !line.startsWith(PREFIX)), ours)
                .collect(Collectors.joining("\n", "", "\n"));
    }
}
