package org.spanwake.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallTest {

    private static final String LIST = "configuration/org.eclipse.equinox.simpleconfigurator/bundles.info";

    private static List<String> ourBundles(Path install) throws IOException {
        try (Stream<Path> files = Files.list(install.resolve("plugins"))) {
            return files.map(file -> file.getFileName().toString().replaceFirst("_.*", ""))
                    .filter(name -> name.startsWith("org.spanwake"))
                    .sorted()
                    .toList();
        }
    }

    /** The build has run the p2 director on the update site's zip before the tests. */
    @Test
    void theUpdateSiteInstallsWithTheDirector() throws IOException {
        assertEquals(List.of("org.spanwake.core", "org.spanwake.ui"), ourBundles(Path.of("target/installed")));
    }

    private static int install(Path folder, String... options) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Shell.ROOT.resolve("releng/install").toString(),
                folder.toString(),
                "--site",
                Shell.ROOT.resolve("releng/site/target/repository").toString()));
        command.addAll(List.of(options));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start()
                .onExit()
                .join()
                .exitValue();
    }

    @Test
    void theLauncherAddsThePluginOnceAndRemovesItWithoutATrace(@TempDir Path scratch) throws IOException {
        Path folder = scratch.resolve("trace compass");
        Files.createDirectories(folder.resolve("plugins"));
        assertEquals(1, install(folder));
        Files.createFile(folder.resolve("plugins/org.eclipse.tracecompass.tmf.core_9.jar"));
        Files.createDirectories(folder.resolve(LIST).getParent());
        String before =
                Files.readString(Files.copy(Path.of(System.getenv("TRACECOMPASS_HOME"), LIST), folder.resolve(LIST)));
        assertEquals(List.of(0, 0), List.of(install(folder), install(folder)));
        assertEquals(List.of("org.spanwake.core", "org.spanwake.ui"), ourBundles(folder));
        List<String> added = Files.readString(folder.resolve(LIST))
                .substring(before.length())
                .lines()
                .toList();
        assertEquals(2, added.size());
        added.forEach(line -> assertTrue(Files.exists(folder.resolve(line.split(",")[2])), line));
        assertEquals(0, install(folder, "--remove"));
        assertEquals(List.of(), ourBundles(folder));
        assertEquals(before, Files.readString(folder.resolve(LIST)));
    }
}
