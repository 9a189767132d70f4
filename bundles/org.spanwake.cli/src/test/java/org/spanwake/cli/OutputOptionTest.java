package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.spanwake;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.columns;
import static org.spanwake.cli.SpanSamples.succeed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.cli.Recordings.Run;
import org.spanwake.cli.SpanSamples.Sample;

/** What {@code --output} does to the file that it names. */
class OutputOptionTest {
    @TempDir
    Path scratch;

    private Path spans;

    @BeforeEach
    void writeSpans() throws IOException {
        String json = SpanSamples.jaeger(List.of(Sample.of("1", "", "web", "GET EMOJI", 0, 5)));
        spans = Files.writeString(scratch.resolve("in"), json.replace("EMOJI", "\\ud83d"));
    }

    private Path existing(String mode) throws IOException {
        return Files.setPosixFilePermissions(
                Files.writeString(scratch.resolve("out"), "earlier\n"), PosixFilePermissions.fromString(mode));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rw-------", "rw-rw-r--"})
    void aReplacedFileKeepsItsModeAndHalfAnEmojiIsNoError(String mode) throws IOException {
        Path out = existing(mode);
        succeed("spans", spans, "-f", "csv", "-o", out);
        assertEquals(mode, PosixFilePermissions.toString(Files.getPosixFilePermissions(out)));
        assertEquals(List.of("GET ?"), columns(Recordings.csv(Files.readString(out)), "operation"));
    }

    @Test
    void aReadOnlyFileIsRefused() throws IOException {
        Path out = existing("r--r--r--");
        assertHas(spanwake("spans", spans, "-o", out).err(), "it is read-only");
        assertEquals("earlier\n", Files.readString(out));
    }

    @Test
    void aLinkIsWrittenThroughEvenIfItsTargetIsNew() throws IOException {
        Path link = Files.createSymbolicLink(scratch.resolve("latest"), Path.of("out"));
        succeed("spans", spans, "-o", link);
        assertTrue(Files.isSymbolicLink(link));
        assertHas(Files.readString(scratch.resolve("out")), "web GET");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-", "/dev/stdout"})
    void standardOutputHasTwoNames(String name) {
        assertEquals(
                succeed("spans", spans).out(),
                succeed("spans", spans, "-o", name).out());
    }

    @Test
    void aFileThatTheShellOpenedIsAppendedTo() throws IOException {
        Path out = existing("rw-r--r--");
        Run run = Recordings.process(
                "",
                "sh",
                "-c",
                "\"$1\" -XX:TieredStopAtLevel=1 -cp \"$2\" org.spanwake.cli.Main spans \"$3\" -o /dev/fd/7 7>> \"$4\"",
                "-",
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                System.getProperty("java.class.path"),
                spans.toString(),
                out.toString());
        assertEquals(0, run.status(), run.out());
        assertHas(Files.readString(out), "earlier\ntrace", "web GET");
    }
}
