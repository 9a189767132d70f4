package org.spanwake.cli.rings;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What happens if a process swaps the descriptor of its ring for another, after the recorder has found it. */
class RingOfferTest {
    private final RingOffer offer = new RingOffer(1, "00:01:1");

    @TempDir
    Path folder;

    private void assertRefused(Path swapped, String reason) {
        String message =
                assertThrows(IOException.class, () -> offer.open(swapped)).getMessage();
        assertTrue(message.contains(reason), message);
    }

    @Test
    void aFifoIsNotOpened() throws Exception {
        Path fifo = folder.resolve("fifo");
        assertEquals(
                0,
                new ProcessBuilder("mkfifo", "-m", "600", fifo.toString())
                        .start()
                        .waitFor());
        // An open for writing would end this reader's wait, and the close after it would leave it with nothing.
        Process reader = new ProcessBuilder("cat", fifo.toString()).start();
        try {
            for (int i = 0; i < 200; i++) {
                assertRefused(fifo, "not a regular file");
                Thread.sleep(1);
            }
            assertTrue(reader.isAlive());
        } finally {
            reader.destroyForcibly();
        }
    }

    @Test
    void aLinkLeadsToNoFileOrDevice() throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        assertRefused(Files.createSymbolicLink(folder.resolve("link"), file), "has a name");
        assertRefused(Path.of("/dev/null"), "not a regular file");
    }

    @Test
    void anotherNamelessFileIsNotOpened() throws IOException {
        Path file = Files.createFile(folder.resolve("file")).toRealPath();
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        try (RandomAccessFile held = new RandomAccessFile(file.toFile(), "r");
                Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            Path descriptor =
                    descriptors.filter(each -> leadsTo(each, file)).findFirst().orElseThrow();
            Files.delete(file);
            assertRefused(descriptor, "not the file that was locked");
            assertEquals(0, held.length());
        }
    }

    private static boolean leadsTo(Path descriptor, Path file) {
        try {
            return Files.readSymbolicLink(descriptor).equals(file);
        } catch (IOException closed) {
            return false;
        }
    }
}
