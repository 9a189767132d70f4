package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Recordings in the shapes in which they reach us. Each command is run in a copy of the session's folder. */
class ArrivalTest {
    /** Turns the kernel's metadata from packets into text. */
    private static final String TEXT = "babeltrace2 -o ctf-metadata kernel > text && mv text kernel/metadata && ";

    @TempDir
    Path scratch;

    private Recordings.Run after(String name, String command, String path, String subcommand) {
        Recordings.Run prepared = Recordings.process(
                "",
                "sh",
                "-ec",
                "cp -r \"$1\" \"$2/s\"; cd \"$2/s\"; " + command,
                "-",
                Recordings.folder(name).toString(),
                scratch.toString());
        assertEquals(0, prepared.status(), prepared.out());
        return Recordings.spanwake(subcommand, scratch.resolve(path), "-f", "csv");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '"',
            value = {
                ". # true",
                "s.tar.gz # tar -czf ../s.tar.gz .",
                "s.tgz # tar -czPf ../s.tgz $PWD",
                "s.tar # cp -al ust twin; tar -cf ../s.tar twin/uid/0/64-bit/ust_0 kernel ust",
                "s.ZIP # python3 -m zipfile -c ../s.ZIP ../s",
                "s # chmod -R a-w .",
                "link # ln -s s ../link; ln -s .. ust/up; ln -s loop loop; ln -s gone kernel/dangling",
                "s # mv ust ..; ln -s ../ust .; for i in $(seq 40); do mkdir"
                        + " d$i; ln -s ../d$((i+1)) d$i/a; ln -s ../d$((i+1)) d$i/b; done",
                "s # find . -name index -prune -exec rm -r {} +",
                "s # mkdir __MACOSX; for f in .DS_Store kernel/.DS_Store"
                        + " kernel/._metadata __MACOSX/._metadata; do echo x > $f; done",
                "s # echo x > kernel/Thumbs.db; mkdir empty; touch empty/metadata",
                "s # " + TEXT + "sed -i 's/$/\\r/' kernel/metadata",
                "s # " + TEXT + "! grep 'CTF 1.8' kernel/metadata",
                "s # " + TEXT + "sed -i '1i /* CTF 1.8 */' kernel/metadata",
                "s # " + TEXT + "printf '\\nevent {\\n name = x' >> kernel/metadata"
            })
    void theShapeDoesNotChangeTheResult(String path, String command) {
        Recordings.Run run = after("mutex", command, path, "path");
        assertEquals(Recordings.output("path", "mutex", "csv"), run.out(), run.err());
    }

    @Test
    void perProcessBuffersGiveEverySpan() throws IOException {
        List<String> recorded = Recordings.truth("perpid").stream()
                .map(row -> row.get("span_id"))
                .toList();
        List<CSVRecord> spans = Recordings.rows("spans", "perpid");
        // babeltrace2 counts 28 ends and 27 starts: the tracer took up one process late.
        assertEquals(
                28,
                spans.stream()
                        .filter(span -> recorded.contains(span.get("span_id")))
                        .count());
        assertEquals(
                27, spans.stream().filter(span -> span.get("quality").isEmpty()).count());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '"',
            value = {
                "rm kernel/kernel_1 kernel/index/kernel_1.idx # threads ran on CPU 1, but no file has its events",
                ": > kernel/kernel_0 # threads ran on CPU 0",
                "truncate -s 50000 kernel/kernel_1 # kernel_1, packet at byte 0: the file ends inside it",
                "yes | head -c 999 | dd of=kernel/kernel_1 bs=1 seek=50000 conv=notrunc # kernel_1, packet at byte 0"
            })
    void damageIsNamedAndFlagsTheRequestsThatItTouches(String command, String message) throws IOException {
        Recordings.Run run = after("mutex", command, "s", "spans");
        assertTrue(run.status() == 0 && run.err().contains(message), run.err());
        List<CSVRecord> spans = Recordings.csv(run.out());
        assertEquals(Recordings.truth("mutex").size(), spans.size());
        assertTrue(spans.get(spans.size() - 1).get("quality").contains("lost_events"));
    }

    @Test
    void aMissingUserSpaceStreamIsNamed() {
        Recordings.Run run = after("pool", "rm ust/uid/0/64-bit/ust_1", "s", "spans");
        assertTrue(run.err().contains("ust_1: this file is gone"), run.err());
    }

    @ParameterizedTest
    @ValueSource(strings = {"../outside", "a/../../outside"})
    void anArchiveWritesNothingOutsideItsFolder(String entry) {
        Recordings.Run run = after(
                "mutex", "tar -cPf ../s.tar --transform 's,truth.csv," + entry + ",' truth.csv", "s.tar", "spans");
        assertTrue(run.status() == 1 && run.err().contains("lies outside"), run.err());
        assertFalse(Files.exists(Path.of(System.getProperty("java.io.tmpdir"), "outside")));
    }

    @Test
    void norThroughALinkThatItBrings() {
        Recordings.Run run = after(
                "mutex",
                "ln -s \"$2\" out; tar -cf ../s.tar out kernel ust --transform 's,truth.csv,out/escaped,' truth.csv",
                "s.tar",
                "spans");
        assertEquals(0, run.status(), run.err());
        assertFalse(Files.exists(scratch.resolve("escaped")));
    }

    /** No device interrupt occurs in this recording, so babeltrace2 declares none in its copy. */
    @Test
    void aCopyByBabeltraceStillHasItsInterrupts() {
        String convert =
                "babeltrace2 . -c sink.ctf.fs -p 'path=\"../copy\"' 2> /dev/null; ! grep -r irq_handler ../copy";
        after("lossy", convert, "s", "spans");
        String report = Recordings.spanwake("check", scratch.resolve("copy")).out();
        assertTrue(report.contains("discarded"), report);
        assertFalse(report.contains("interrupts") || report.contains("waker"), report);
    }
}
