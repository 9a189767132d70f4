package org.spanwake.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Runs a script in a folder that is also its home, with {@code $ROOT} for the checkout. */
record Shell(int status, String output) {
    static final Path ROOT = Path.of(System.getProperty("spanwake.root"));

    static Shell run(Path folder, int seconds, String script) throws IOException, InterruptedException {
        Path log = Files.createTempFile(folder, "output", ".log");
        ProcessBuilder builder = new ProcessBuilder("timeout", "-k", "5", "" + seconds, "bash", "-ec", script)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment()
                .putAll(Map.of(
                        "ROOT",
                        ROOT.toString(),
                        "XDG_CACHE_HOME",
                        folder.resolve("cache").toString()));
        Process process = builder.start();
        process.getOutputStream().close();
        return new Shell(process.waitFor(), new String(Files.readAllBytes(log), StandardCharsets.UTF_8));
    }

    Shell expect(int expectedStatus, String... texts) {
        assertEquals(expectedStatus, status, output);
        assertFalse(output.contains("\tat "), output);
        Stream.of(texts).forEach(text -> assertTrue(output.contains(text), output));
        return this;
    }
}
