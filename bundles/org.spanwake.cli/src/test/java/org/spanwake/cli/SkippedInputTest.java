package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.spanwake.cli.Recordings.spanwake;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.columns;
import static org.spanwake.cli.SpanSamples.succeed;
import static org.spanwake.cli.SpanSamples.table;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.compress.archivers.sevenz.SevenZMethod;
import org.apache.commons.compress.archivers.sevenz.SevenZOutputFile;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.cli.Recordings.Run;

/** Whatever looks like input is read or named. Each command is run in a copy of a recording with two hosts. */
class SkippedInputTest {
    private static final String UST = "db/ust/uid/0/64-bit";
    private static final String FLIP =
            "flip() { python3 -c \"import sys; f = sys.argv[1]; b = bytearray(open(f, 'rb').read());"
                    + " b[$2] ^= 1; open(f, 'wb').write(b)\" \"$1\"; }; ";

    @TempDir
    Path scratch;

    private Path after(String command) {
        Run prepared = Recordings.process(
                "",
                "sh",
                "-ec",
                FLIP + "cp -r \"$1\" \"$2/s\"; cd \"$2/s\"; " + command,
                "-",
                Recordings.folder("two-hosts").toString(),
                scratch.toString());
        assertEquals(0, prepared.status(), prepared.out());
        return scratch.resolve("s");
    }

    private static void assertWhole(Path path) throws IOException {
        String[] kept = {"span_id", "host", "running_ns", "unknown_ns", "quality"};
        assertEquals(columns(Recordings.rows("spans", "two-hosts"), kept), columns(table("spans", path), kept));
        assertHas(succeed("check", path).out(), "Fit: 128 spans");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "tar czf db.tgz db; rm -r db",
                "tar cf - db | gzip | gzip > 'db (1)'; python3 -m zipfile -c web.1 web; rm -r db web",
                "tar czf db.tgz db; tar cf both db.tgz web; rm -r db web db.tgz",
                "tar cf a db; tar cf b web; cat a b > both.tar; rm -r a b db web",
                "(tar czf - db; head -c 5000 /dev/zero) > padded.tgz; rm -r db",
                "tar czf copy.tgz db web; sha256sum copy.tgz > copy.tgz.sha256",
                "mkdir META-INF; touch META-INF/MANIFEST.MF; echo x > spans.json; python3 -m zipfile -c app.jar"
                        + " META-INF spans.json; rm spans.json",
                "mv db web/kernel/",
                "echo 'trace_id=1 span_id=2 started' > app.log; gzip -k app.log"
            })
    void allThatCanBeReadIsRead(String command) throws IOException {
        assertWhole(after(command));
    }

    @ParameterizedTest
    @CsvSource({"a, truncate -s \"<100000\"", "z, truncate -s \"<100000\"", "a, truncate -s 4100", "a, truncate -s 0"})
    void aCutCopyHidesNothing(String name, String cut) throws IOException {
        assertWhole(after(
                "cp -r db " + name + "; " + cut + " " + name + "/kernel/kernel_? " + name + "/ust/uid/0/*/ust_?"));
    }

    @Test
    void norDoesOneThatEndsInZeros() throws IOException {
        assertWhole(after("cp -r db a; for f in a/kernel/kernel_?; do n=$(stat -c %s $f); truncate -s 9000 $f;"
                + " truncate -s $n $f; done"));
    }

    @Test
    void ourOwnResultsBesideARecordingAreNoInput() throws IOException {
        Path folder = after("true");
        for (String result :
                List.of("summary html", "summary json", "summary text", "spans csv", "path json", "export perfetto")) {
            succeed(result.split(" ")[0], folder, "-f", result.split(" ")[1], "-o", folder.resolve(result));
        }
        assertWhole(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "lz4-framed", "bzip2", "7z"})
    void anArchiveIsToldByItsContent(String format) throws IOException {
        Path tar = after("tar cf ../plain .").resolveSibling("plain");
        Path packed = scratch.resolve("packed.zip");
        if (format.equals("7z")) {
            try (SevenZOutputFile out = new SevenZOutputFile(packed.toFile())) {
                out.setContentCompression(SevenZMethod.DEFLATE);
                out.putArchiveEntry(out.createArchiveEntry(tar, "plain"));
                out.write(tar);
                out.closeArchiveEntry();
            }
        } else {
            try (OutputStream out =
                    new CompressorStreamFactory().createCompressorOutputStream(format, Files.newOutputStream(packed))) {
                Files.copy(tar, out);
            }
        }
        assertWhole(packed);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '"',
            value = {
                "rm " + UST + "/metadata # " + UST + ": it has the streams of a trace, but no 'metadata'",
                "gzip -r db/ust # " + UST + ": it has the streams of a trace",
                ": > " + UST + "/metadata # " + UST + ": its metadata is empty",
                "echo nonsense > " + UST + "/metadata # " + UST + "/metadata: the metadata cannot be read",
                "flip $(ls -S " + UST + "/ust_? | head -1) 0 # magic number",
                ": > $(ls -S " + UST + "/ust_? | head -1) # the end of this file is gone",
                "tar czf db.tgz db; rm -r db; truncate -s 90000 db.tgz # db.tgz: the archive cannot be unpacked",
                "tar czf db.tgz db; rm -r db; flip db.tgz -6 # db.tgz: the archive cannot be unpacked",
                "tar cf db.tar db/kernel/metadata db/ust; truncate -s $((512 + $(stat -c %s"
                        + " db/kernel/metadata))) db.tar # it ends too early",
                "rm -r db; echo 'Rar!' > db.rar # db.rar: it cannot be unpacked",
                "rm -r db; : > db.tar.gz.part # db.tar.gz.part: it cannot be unpacked",
                "mv db 0; for i in 1 2 3 4 5; do tar cf $i $((i - 1)); rm -r $((i - 1)); done # 5/4/3/2/1: it"
                        + " lies inside 4 archives"
            })
    void whatCannotBeReadIsNamedByBothCommandsAndFailsTheCheck(String command, String message) {
        Path folder = after(command);
        assertHas(succeed("summary", folder).err(), message);
        Run check = spanwake("check", folder, "-f", "json");
        assertEquals(1, check.status(), check.out());
        assertHas(check.out(), message.startsWith("the end") ? "missing stream file" : message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            quoteCharacter = '`',
            value = {
                "printf 'Trace ID : 1\\n Parent ID : 2\\n Start time : 3\\n' > collector.log # collector.log:"
                        + " it seems to be about spans",
                "echo '[{\"trace_id\": 1, \"span_id\": 2, \"duration\": 3}]' | gzip > dd.gz # dd.gz: it seems"
                        + " to be about spans",
                ": > spans.json # spans.json: it is empty",
                "echo '{\"resourceSpans\": []}' > .saved # .saved: it is hidden",
                "printf PERFILE2 > perf.data # perf.data: it is a recording of perf",
                "ln -s gone cache # cache: this link leads nowhere",
                "ln -s /mnt/cache cache; tar cf more cache; rm cache # more/cache: this link leads out of its archive"
            })
    void whatOnlyMayBeInputIsNamedAsALimit(String command, String message) {
        Path folder = after(command);
        assertHas(succeed("summary", folder).err(), message);
        assertHas(succeed("check", folder).out(), "Fit, with limits", message);
    }

    @Test
    void aZipWithAFlippedBitIsRefused() {
        Path zip = after("python3 -c \"import zipfile; z = zipfile.ZipFile('../z', 'w');"
                        + " z.write('db/kernel/kernel_0')\"; flip ../z 5000")
                .resolveSibling("z");
        Run run = spanwake("spans", zip);
        assertEquals(1, run.status());
        assertHas(run.err(), "'db/kernel/kernel_0' fails its checksum");
    }

    @Test
    void aWarningNamesTheArchiveAndItsEntry() {
        Path archive = after("truncate -s 50000 db/kernel/kernel_1; tar czf ../a db web")
                .resolveSibling("a");
        assertHas(succeed("summary", archive, "-f", "json").out(), archive + "/db/kernel/kernel_1, packet at byte 0");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "truncate -s 2000 db/kernel/metadata # db/kernel/metadata: the metadata cannot be read",
                ": > " + UST + "/metadata # its metadata is empty"
            })
    void damageThatLeavesTooLittleIsTheDiagnosis(String command, String message) {
        Path host = after(command).resolve("db");
        Run summary = spanwake("summary", host);
        assertEquals(1, summary.status());
        assertHas(summary.err().lines().findFirst().orElseThrow(), message);
        assertFalse(summary.err().contains("lttng enable"), summary.err());
        assertHas(spanwake("check", host, "-f", "csv").out().lines().toList().get(1), message);
    }

    @Test
    void checkIsNotContentWithWhatTheSummaryCannotExplain() {
        Run copied = Recordings.process(
                "",
                "sh",
                "-ec",
                "cp -r \"$1\" \"$2/s\"; rm -r \"$2\"/s/archives/*-1/kernel",
                "-",
                Recordings.folder("rotated").toString(),
                scratch.toString());
        assertEquals(0, copied.status(), copied.out());
        assertHas(succeed("summary", scratch).out(), "[unknown-time, critical]");
        Run check = spanwake("check", scratch, "-f", "csv");
        assertEquals(1, check.status());
        assertHas(check.out(), "the recording cannot explain", "copy all its files");
    }
}
