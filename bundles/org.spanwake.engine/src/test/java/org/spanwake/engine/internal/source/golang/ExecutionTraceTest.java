package org.spanwake.engine.internal.source.golang;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.CodedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.source.golang.Transcript.Line;

class ExecutionTraceTest {
    private static final long MOVED = -1;

    @TempDir
    static Path folder;

    @BeforeAll
    static void unpack() throws Exception {
        Path archive = Path.of(System.getProperty("spanwake.root"), "test-traces/go/versions.tar.xz");
        assertEquals(
                0,
                new ProcessBuilder("tar", "-xf", archive.toString(), "-C", folder.toString())
                        .start()
                        .waitFor());
    }

    private static byte[] trace(String name) throws IOException {
        return Files.readAllBytes(folder.resolve(name + ".trace"));
    }

    private static Map<Long, List<Line>> byGoroutine(Stream<Line> lines) {
        return lines.collect(Collectors.groupingBy(Line::goroutine));
    }

    private static List<String> rounds(Transcript transcript) {
        return transcript.lines.stream()
                .filter(line -> line.text().startsWith("logged"))
                .map(line -> line.text().substring(line.text().length() - 1))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.22", "1.23", "1.24", "1.25", "1.26", "1.27", "heap-events"})
    void eachGoroutineHasTheEventsThatGosOwnLibraryReads(String name) throws IOException {
        Map<Long, List<Line>> expected = byGoroutine(Files.readAllLines(folder.resolve(name + ".tsv")).stream()
                .map(line -> line.split("\t", 3))
                .map(row ->
                        new Line(row[0].equals("-") ? MOVED : Long.parseLong(row[0]), Long.parseLong(row[1]), row[2])));
        Transcript transcript = Transcript.of(trace(name));
        Map<Long, List<Line>> found = byGoroutine(transcript.lines.stream());

        assertEquals(List.of(), transcript.damage);
        assertEquals(expected.keySet(), found.keySet());
        expected.forEach((goroutine, lines) -> {
            List<Line> ours = new ArrayList<>(found.get(goroutine));
            // The library has no start for a goroutine that ran when the trace began.
            if (ours.size() > lines.size() && ours.get(0).text().startsWith("started")) {
                ours.remove(0);
            }
            assertEquals(lines.size(), ours.size(), "goroutine " + goroutine);
            for (int i = 0; i < lines.size(); i++) {
                Line line = lines.get(i);
                assertEquals(
                        line.time() == MOVED ? new Line(ours.get(i).time(), goroutine, line.text()) : line,
                        ours.get(i));
            }
        });
    }

    /** Each generation of a trace of Go 1.22, after the trace's header. A batch's head is a type and four numbers. */
    private static List<byte[]> generations(byte[] trace) throws IOException {
        Map<Long, ByteArrayOutputStream> parts = new TreeMap<>();
        CodedInputStream in = CodedInputStream.newInstance(trace);
        in.skipRawBytes(16);
        while (!in.isAtEnd()) {
            int start = in.getTotalBytesRead();
            in.readRawByte();
            ByteArrayOutputStream part =
                    parts.computeIfAbsent(in.readRawVarint64(), number -> new ByteArrayOutputStream());
            in.readRawVarint64();
            in.readRawVarint64();
            in.skipRawBytes(in.readRawVarint32());
            part.write(trace, 0, part.size() == 0 ? 16 : 0);
            part.write(trace, start, in.getTotalBytesRead() - start);
        }
        return parts.values().stream().map(ByteArrayOutputStream::toByteArray).toList();
    }

    @Test
    void theChunksOfARunReadAsTheRunEvenIfOneIsRepeatedAndAMissingOneIsAGap() throws IOException {
        Transcript whole = Transcript.of(trace("1.22"));
        List<byte[]> parts = new ArrayList<>(generations(trace("1.22")));
        assertTrue(parts.size() > 2, "generations: " + parts.size());
        parts.add(1, parts.get(0));
        Transcript joined = Transcript.of(parts.toArray(byte[][]::new));
        assertEquals(whole.lines, joined.lines);
        assertEquals(whole.interruptions, joined.interruptions);
        parts.remove(2);
        Transcript broken = Transcript.of(parts.toArray(byte[][]::new));
        assertEquals(List.of(2, List.of()), List.of(broken.interruptions.size(), broken.damage));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.21", "1.28", "2.0"})
    void anUnknownVersionIsRefusedByName(String version) {
        byte[] header = Arrays.copyOf(("go " + version + " trace").getBytes(StandardCharsets.US_ASCII), 99);
        String message =
                assertThrows(InputException.class, () -> Transcript.of(header)).getMessage();
        assertTrue(message.contains("of Go " + version + ","), message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.22", "1.25", "1.26"})
    void aCutKeepsTheGenerationsBeforeItAndInventsNothing(String name) throws IOException {
        byte[] whole = trace(name);
        List<Line> all = Transcript.of(whole).lines;
        Set<List<String>> kept = new LinkedHashSet<>();
        for (int length = 16; length < whole.length - 1; length += 499) {
            Transcript cut = Transcript.of(Arrays.copyOf(whole, length));
            assertEquals(all.subList(0, cut.lines.size()), cut.lines, "cut at " + length);
            assertFalse(cut.damage.isEmpty(), "cut at " + length);
            kept.add(rounds(cut));
        }
        assertTrue(kept.contains(List.of()) && kept.size() > 1, kept.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.22", "1.26"})
    void damageInOneGenerationSparesTheNext(String name) throws IOException {
        byte[] bytes = trace(name);
        List<Line> all = Transcript.of(bytes).lines;
        Arrays.fill(bytes, 16, 300, (byte) 1);
        Transcript damaged = Transcript.of(bytes);

        assertEquals(1, damaged.damage.size(), damaged.damage.toString());
        assertFalse(rounds(damaged).contains("0"));
        assertTrue(rounds(damaged).contains("4"));
        assertEquals(
                all.subList(all.size() - 50, all.size()),
                damaged.lines.subList(damaged.lines.size() - 50, damaged.lines.size()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.22", "1.26"})
    void arbitraryDamageKeepsTheListenersContract(String name) throws IOException {
        byte[] whole = trace(name);
        int noticed = 0;
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed * 0x9E37_79B9L);
            byte[] input = whole.clone();
            for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
                input[16 + random.nextInt(input.length - 16)] = (byte) random.nextInt();
            }
            noticed += assertDoesNotThrow(() -> Transcript.of(input), "seed " + seed)
                            .damage
                            .isEmpty()
                    ? 0
                    : 1;
        }
        assertTrue(noticed > 30, noticed + " were noticed");
    }
}
