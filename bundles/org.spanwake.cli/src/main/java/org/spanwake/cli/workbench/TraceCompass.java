package org.spanwake.cli.workbench;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.output.OutputFile;

/** An installation of Trace Compass: the folder that holds its {@code plugins/} and {@code configuration/}. */
public record TraceCompass(Path home) {
    /** Where a configuration folder lists the bundles that Eclipse loads. */
    static final String BUNDLE_LIST = "org.eclipse.equinox.simpleconfigurator/bundles.info";

    private static final String PROGRAM = "tracecompass";

    /**
     * Finds the installation that the user named, in an argument or in {@code TRACECOMPASS_HOME}. If there is no name,
     * it looks on the {@code PATH} and then where the download is usually unpacked.
     *
     * @param argument how the running subcommand takes the folder, for messages
     */
    public static TraceCompass find(@Nullable Path named, String argument) throws IOException {
        String variable = System.getenv().getOrDefault("TRACECOMPASS_HOME", "");
        if (named != null || !variable.isEmpty()) {
            return at(requireNonNullElse(named, Path.of(variable)))
                    .orElseThrow(() -> new InputException((named == null ? "TRACECOMPASS_HOME=" + variable : named)
                            + " is no Trace Compass: give the folder that holds its plugins/ and configuration/."));
        }
        Path user = Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
        List<Path> parents = List.of(user, user.resolve("Downloads"), Path.of("/opt"), Path.of("/usr/local"));
        Stream<Path> onPath = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(Path::of)
                .filter(Path::isAbsolute)
                .map(folder -> folder.resolve(PROGRAM));
        Stream<Path> unpacked = parents.stream()
                .flatMap(parent -> children(parent, "(?i)trace-?compass.*").stream()
                        .sorted(Comparator.comparingLong(TraceCompass::modified).reversed()));
        return Stream.concat(onPath, unpacked)
                .flatMap(path -> at(path).stream())
                .findFirst()
                .orElseThrow(() -> new InputException("Trace Compass was not found on the PATH, nor in "
                        + parents.stream().map(Path::toString).collect(Collectors.joining(", "))
                        + ".\nName its folder, with '" + argument + "' or in TRACECOMPASS_HOME."
                        + " If you have none, download version 6.2 or later from eclipse.dev/tracecompass."));
    }

    private static long modified(Path path) {
        return path.toFile().lastModified();
    }

    /** The installation in a folder, or that of a program, which may be a link. */
    private static Optional<TraceCompass> at(Path path) {
        try {
            Path real = path.toRealPath();
            return Optional.of(new TraceCompass(Files.isDirectory(real) ? real : requireNonNull(real.getParent())))
                    .filter(found -> Files.isRegularFile(found.bundleList())
                            && !children(found.plugins(), "org\\.eclipse\\.tracecompass\\.tmf\\.core_.*")
                                    .isEmpty());
        } catch (IOException missing) {
            return Optional.empty();
        }
    }

    /** The entries of a folder whose names match a pattern, in order. A folder that cannot be read has none. */
    static List<Path> children(Path folder, String pattern) {
        return Stream.of(requireNonNullElse(folder.toFile().list(), new String[0]))
                .filter(Pattern.compile(pattern).asMatchPredicate())
                .sorted()
                .map(folder::resolve)
                .toList();
    }

    /** Puts these jars in place of any earlier ones of Spanwake's. {@link PluginJars#NONE} removes the plugin. */
    public void install(PluginJars jars) throws IOException {
        Path list = bundleList();
        if (!Files.isWritable(plugins()) || !Files.isWritable(requireNonNull(list.getParent()))) {
            throw new InputException(home + " cannot be written: run this as its owner, or use"
                    + " 'spanwake open', which leaves it unchanged.");
        }
        // The list changes in one step, and old jars go only once it no longer names them.
        jars.copyTo(plugins());
        Set<PosixFilePermission> mode = Files.getPosixFilePermissions(list);
        OutputFile.write(list, out -> out.write(jars.listedIn(Files.readString(list), "plugins/")));
        Files.setPosixFilePermissions(list, mode);
        jars.deleteOthersIn(plugins());
    }

    Path program() throws InputException {
        Path program = home.resolve(PROGRAM);
        if (!Files.isExecutable(program)) {
            throw new InputException(program + " is missing or cannot be run. Unpack Trace Compass again, or use"
                    + " 'spanwake install' and start it yourself.");
        }
        return program;
    }

    Path settings() {
        return home.resolve("configuration/config.ini");
    }

    Path bundleList() {
        return home.resolve("configuration").resolve(BUNDLE_LIST);
    }

    private Path plugins() {
        return home.resolve("plugins");
    }
}
