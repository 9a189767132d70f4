package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.pipeline.IndexFolder;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.totals.RunningStacks;

/** Finding the process and the time of a JFR file, and files that fit none. */
class JfrFileTest extends StackScenario {
    private static final String CALL = "shop.Rates.call:77 " + SERVE;
    private static final String PARSE = "shop.Shop.parse:5 " + SERVE;

    /**
     * Thread 1 serves "a" and then "b", which each have a sample. It then sleeps some times, and runs 0.2 ms between.
     */
    private void story(int sleeps) {
        request(100, 200, 1, "a");
        request(200.001, 300, 1, "b");
        jfr.sample(150, 1, CALL).sample(202, 1, PARSE);
        double time = 1000;
        for (int i = 0; i < sleeps; i++) {
            double length = 30 + i * i % 17;
            sleep(time, time + length, 1, CALL);
            time += length + 0.2;
        }
    }

    private void assertUnused(String why) throws IOException {
        analyze(lab);
        assertTrue(analysis.stacks().isEmpty());
        List<String> notes = analysis.counters().notes(Counter.UNUSED_STACK_FILES);
        assertEquals(1, notes.size());
        assertHas(notes.get(0), ".jfr: " + why);
        assertPath("a", "100-200 running http-nio-8080-e for a");
    }

    private String uncertainty() {
        return String.join("", analysis.counters().notes(Counter.STACKS_ON_WALL_CLOCK));
    }

    @Test
    void anchorsOverruleTheWallClock() throws IOException {
        story(20);
        jfr.wallClockAhead(5000);
        analyzeRecorded();
        assertEquals(List.of("shop.Shop.parse:5"), framesAt("b", 201));
        assertEquals(Map.of(), analysis.counters().raised());
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 60, -7})
    void theWaitsOfAUsersFileCorrectItsWallClock(double error) throws IOException {
        story(20);
        jfr.wallClockAhead(error).write(folder.resolve("mine.jfr"));
        analyze(lab);
        assertHas(uncertainty(), "mine.jfr: its waits fit the kernel's, and its times are right to within 100 us");
        assertEquals(List.of("shop.Rates.call:77"), framesAt("a", 199));
        assertEquals(List.of("shop.Shop.parse:5"), framesAt("b", 201));
    }

    @Test
    void aSampleThatMayBeEitherRequestsIsNeithers() throws IOException {
        story(0);
        jfr.write(folder.resolve("mine.jfr"));
        analyze(lab);
        assertHas(uncertainty(), "taken to be right to within 10.0 ms");
        assertEquals(List.of("shop.Rates.call:77"), framesAt("a", 199));
        assertEquals(List.of(""), framesAt("b", 202));
    }

    @Test
    void aFileOfAnotherTimeIsNamed() throws IOException {
        story(20);
        jfr.wallClockAhead(3_600_000).write(folder.resolve("mine.jfr"));
        assertUnused("it has no stack from the time of the kernel trace");
    }

    @Test
    void aFileOfOtherThreadsIsNamed() throws IOException {
        story(0);
        new JfrWriter().thread(1, "kafka-consumer").sample(150, 1, CALL).write(folder.resolve("mine.jfr"));
        assertUnused("no process of the kernel trace has its threads");
    }

    @Test
    void aFileOfAReplicaWithTheSameThreadsIsNamed() throws IOException {
        story(60);
        JfrWriter replica = new JfrWriter().thread(1, "http-nio-8080-exec-1");
        IntStream.range(0, 20).forEach(i -> replica.waited("jdk.ThreadSleep", 1500 + 50 * i, 1531 + 50 * i, 1, CALL));
        replica.write(folder.resolve("mine.jfr"));
        assertUnused("its waits do not fit");
    }

    @Test
    void ofTwoHostsTheWaitsTellWhich() throws IOException {
        story(20);
        Lab other = new Lab("idle").thread(9, 9, "java").thread(1, 9, "http-nio-8080-e");
        other.run(1, 0, 1)
                .start(100, 0, 5, "c")
                .end(200, 0, 5)
                .sleep(201, 0)
                .timerWakes(9000, 0, 1)
                .run(9000, 0, 1);
        jfr.write(folder.resolve("mine.jfr"));
        analyze(other, lab);
        assertEquals(List.of("shop.Rates.call:77"), framesAt("a", 150));
        assertEquals(List.of(""), framesAt("c", 150));
    }

    /** Each case changes a byte, or cuts the file where the value is negative. The JDK's parser would hang on some. */
    @ParameterizedTest
    @CsvSource({
        "40, -1, it is cut off",
        "300, -1, it is cut off",
        "5, 3, its format has version 3",
        "64, 255, the JVM had not finished it",
        "68, 0, it is damaged",
        "23, 1, it is damaged",
        "-9, 127, it is damaged"
    })
    void aDamagedFileCostsOnlyItsStacks(int at, int value, String why) throws IOException {
        story(0);
        byte[] bytes = jfr.bytes();
        bytes[Math.floorMod(at, bytes.length)] = (byte) value;
        Files.write(folder.resolve("mine.jfr"), value < 0 ? Arrays.copyOf(bytes, at) : bytes);
        assertUnused(why);
    }

    @Test
    void copiesOfAChunkCountOnce() throws IOException {
        story(20);
        jfr.anchored().write(folder.resolve("snapshot-2/jfr/9-1.jfr"));
        analyzeRecorded();
        assertEquals(List.of("shop.Rates.call:77", "shop.Rates.call:77"), framesAt("a", 101, 199));
        assertEquals(
                1,
                RunningStacks.of(analysis.graph(), analysis.stacks(), new int[] {span("a")})
                        .samples());
    }

    /** The workbench gives the traces as the paths, and the folder around them as a further one. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theIndexKeepsStacksAndNoticesTheirFiles(boolean asWorkbench, @TempDir Path cache) throws IOException {
        story(0);
        lab.write(folder);
        assertEquals("", frameThroughIndex(asWorkbench, cache));
        jfr.anchored().write(folder.resolve("jfr/9-1.jfr"));
        assertEquals("shop.Rates.call:77", frameThroughIndex(asWorkbench, cache));
        assertEquals("shop.Rates.call:77", frameThroughIndex(asWorkbench, cache));
        new JfrWriter().anchored().sample(150, 1, PARSE).write(folder.resolve("jfr/9-1.jfr"));
        assertEquals("shop.Shop.parse:5", frameThroughIndex(asWorkbench, cache));
    }

    private String frameThroughIndex(boolean asWorkbench, Path cache) throws IOException {
        try (Pipeline pipeline = new Pipeline(List.of(asWorkbench ? folder.resolve("lab") : folder), Progress.NONE)) {
            analysis = pipeline.withSpanFiles(asWorkbench ? List.of(folder) : List.of())
                    .withIndex(new IndexFolder(cache))
                    .analysis();
            assertEquals(Optional.empty(), pipeline.saveIndex());
        }
        return framesAt("a", 150).get(0);
    }
}
