package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.pipeline.IndexFolder;

class IndexTest {
    @TempDir
    Path cache;

    @TempDir
    Path scratch;

    private Recordings.Run indexed(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(
                new IndexFolder(cache),
                out,
                err,
                Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Recordings.Run(status, out.toString(), err.toString());
    }

    private List<Path> files(String ending) throws IOException {
        try (Stream<Path> listed = Files.list(cache)) {
            return listed.filter(file -> file.toString().endsWith(ending)).toList();
        }
    }

    private static Object inode(Path file) throws IOException {
        return Files.getAttribute(file, "fileKey");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop", "two-hosts", "throttle", "disk", "lossy", "saturated"})
    void whatIsReadBackGivesTheSameResults(String name) throws IOException {
        assertEquals(
                Recordings.spanwake("summary", Recordings.folder(name)), indexed("summary", Recordings.folder(name)));
        Object first = inode(files(".analysis").get(0));
        for (String command : List.of("summary", "spans", "path", "export")) {
            String format = command.equals("export") ? "otlp" : "json";
            assertEquals(
                    Recordings.spanwake(command, Recordings.folder(name), "-f", format),
                    indexed(command, Recordings.folder(name), "-f", format));
        }
        assertEquals(first, inode(files(".analysis").get(0)), "it was built again");
    }

    @Test
    void oneFolderHasOneIndexHoweverItIsSpelt() throws IOException {
        Path folder = Recordings.folder("mutex");
        indexed("summary", folder);
        Object first = inode(files(".analysis").get(0));
        indexed("summary", folder.resolve("kernel/.."));
        indexed("summary", Files.createSymbolicLink(scratch.resolve("link"), folder));
        assertEquals(List.of(first), List.of(inode(files(".analysis").get(0))));
    }

    @Test
    void andAWarningNamesAFileAsItIsSpeltThisTime() throws IOException {
        Path folder = Files.createDirectory(scratch.resolve("session"));
        Files.createSymbolicLink(folder.resolve("traces"), Recordings.folder("mutex"));
        Files.createFile(folder.resolve("spans.json"));
        indexed("summary", folder);
        Object first = inode(files(".analysis").get(0));
        Path link = Files.createSymbolicLink(scratch.resolve("link"), folder);
        for (Object spelt : List.of(link, Path.of("").toAbsolutePath().relativize(folder), folder + "/")) {
            Recordings.Run run = indexed("summary", spelt);
            SpanSamples.assertHas(
                    run.err(), Path.of(spelt.toString(), "spans.json").toString());
            assertEquals(Recordings.spanwake("summary", spelt), run);
        }
        assertEquals(first, inode(files(".analysis").get(0)), "it was built again");
    }

    /** A folder with a recording, its own export, and a span with a tag of each type that only a file has. */
    private Path withSpanFiles() throws IOException {
        Path folder = Files.createDirectory(scratch.resolve("session"));
        Files.createSymbolicLink(folder.resolve("traces"), Recordings.folder("mutex"));
        Files.writeString(folder.resolve("export.json"), Recordings.output("export", "mutex", "otlp"));
        String[] first = Recordings.output("spans", "mutex", "csv")
                .lines()
                .toList()
                .get(1)
                .split(",");
        long micros = Long.parseLong(first[5]) / 1000;
        Files.writeString(folder.resolve("more.json"), """
                {"data": [{"processes": {"p": {"serviceName": "far", "tags": [{"key": "ip", "value": "10.0.0.1"}]}},
                 "spans": [{"traceID": "%s", "spanID": "77", "operationName": "call", "processID": "p",
                   "startTime": %d, "duration": 9,
                   "references": [{"refType": "FOLLOWS_FROM", "traceID": "%1$s", "spanID": "%s"},
                     {"refType": "FOLLOWS_FROM", "traceID": "abc", "spanID": "5"}],
                   "logs": [{"timestamp": %2$d,
                     "fields": [{"key": "event", "value": "retry"}, {"key": "n", "value": 2}]}],
                   "tags": [{"key": "error", "value": true}, {"key": "span.kind", "value": "client"},
                     {"key": "share", "value": 0.5},
                     {"key": "map", "value": {"list": [1, 2.50, null, "x", 12345678901234567890123], "on": false}}]}]}]}
                """.formatted(first[0], micros, first[1]));
        return folder;
    }

    @Test
    void spanFilesAreInTheIndexUntilOneChanges() throws IOException {
        Path folder = withSpanFiles();
        indexed("summary", folder);
        Object first = inode(files(".analysis").get(0));
        Path link = Files.createSymbolicLink(scratch.resolve("link"), folder);
        for (String command : List.of("summary json", "spans csv", "path csv", "export otlp", "export jaeger")) {
            String[] words = command.split(" ");
            assertEquals(Recordings.spanwake(words[0], link, "-f", words[1]), indexed(words[0], link, "-f", words[1]));
        }
        SpanSamples.assertHas(indexed("export", link).out(), "12345678901234567890123");
        assertEquals(first, inode(files(".analysis").get(0)), "it was built again");
        Path more = folder.resolve("more.json");
        Files.writeString(more, Files.readString(more).replace("retry", "again"));
        SpanSamples.assertHas(indexed("export", link).out(), "again");
    }

    @Test
    void aSpanFileThatTheIndexStandsForIsStillNeverWritten() throws IOException {
        Path folder = withSpanFiles();
        indexed("summary", folder);
        SpanSamples.assertHas(
                indexed("summary", folder, "-o", folder.resolve("more.json")).err(), "this is an input");
    }

    @ParameterizedTest
    @ValueSource(strings = {"empty", "cut", "page", "objects", "foreign"})
    void anUnsoundIndexIsBuiltAgain(String fault) throws IOException {
        indexed("path", Recordings.folder("pool"));
        Path other = Files.move(files(".analysis").get(0), scratch.resolve("other"));
        Recordings.Run expected = indexed("path", Recordings.folder("mutex"));
        Path index = files(".analysis").get(0);
        byte[] sound = Files.readAllBytes(index);
        byte[] bytes = fault.equals("foreign")
                ? Files.readAllBytes(other)
                : Arrays.copyOf(sound, fault.equals("empty") ? 0 : sound.length - (fault.equals("cut") ? 100 : 0));
        if (fault.equals("page") || fault.equals("objects")) {
            bytes[fault.equals("page") ? 1000 : bytes.length - 100] ^= 1;
        }
        Files.delete(index);
        Files.write(index, bytes);
        assertEquals(expected, indexed("path", Recordings.folder("mutex")));
        assertFalse(Arrays.equals(bytes, Files.readAllBytes(index)));
    }

    @Test
    void aRecordingThatChangedIsReadAgainEvenIfItsSizeAndDateDidNot() throws IOException {
        Recordings.process("", "cp", "-r", Recordings.folder("mutex").toString(), scratch.toString());
        assertEquals("", indexed("summary", scratch).err());
        Path stream = scratch.resolve("mutex/kernel/kernel_0");
        FileTime modified = Files.getLastModifiedTime(stream);
        Files.setLastModifiedTime(Files.write(stream, new byte[(int) Files.size(stream)]), modified);
        assertTrue(indexed("summary", scratch).err().contains("kernel_0"));
    }

    @Test
    void noIndexIsKeptWhenToldSoOrInsideTheRecording() throws IOException {
        assertEquals(
                0, indexed("summary", "--no-cache", Recordings.folder("mutex")).status());
        Recordings.process("", "cp", "-r", Recordings.folder("mutex").toString(), cache.toString());
        assertEquals(0, indexed("summary", cache).status());
        assertEquals(List.of(cache.resolve("mutex")), files(""));
    }

    @Test
    void theLeastRecentlyUsedMakeRoomAndOtherFilesStay() throws IOException {
        indexed("path", Recordings.folder("mutex"));
        long size = Files.size(files(".analysis").get(0));
        Path old = Files.setLastModifiedTime(
                Files.move(files(".analysis").get(0), cache.resolve("abc.analysis")), FileTime.fromMillis(0));
        Path foreign = Files.setLastModifiedTime(Files.copy(old, cache.resolve("notes")), FileTime.fromMillis(0));
        Main.run(
                new IndexFolder(cache, size * 3 / 2),
                Writer.nullWriter(),
                Writer.nullWriter(),
                "path",
                Recordings.folder("mutex").toString());
        assertEquals(
                List.of(false, true, 1),
                List.of(
                        Files.exists(old),
                        Files.exists(foreign),
                        files(".analysis").size()));
    }

    @Test
    void aCacheThatCannotBeWrittenCostsOnlyAWarning() throws IOException {
        cache = Files.createFile(scratch.resolve("file"));
        Recordings.Run run = indexed("path", Recordings.folder("mutex"), "-f", "csv");
        assertEquals(Recordings.output("path", "mutex", "csv"), run.out());
        assertTrue(run.status() == 0 && run.err().contains("no index was saved"), run.err());
    }
}
