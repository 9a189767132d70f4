package org.spanwake.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InstallTest {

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
}
