package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.spanwake.engine.internal.store.Groups;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

class ColumnTest {
    private static FileChannel temporaryFile() throws IOException {
        return FileChannel.open(
                Files.createTempFile("columns", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    @Property(tries = 30, seed = "1")
    void aTimelineIsASortedMapAcrossPagesAndThroughAFile(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Timeline timeline = new Timeline(0, 0, 0);
        TreeMap<Long, Integer> model = new TreeMap<>(Map.of(Long.MIN_VALUE, 0));
        for (int i = random.nextInt(6000); i > 0; i--) {
            long time = Math.max(0, model.lastKey()) + random.nextInt(3);
            if (random.nextInt(1500) == 0) {
                long cut = time - random.nextInt(2000);
                timeline.truncate(cut);
                model.tailMap(cut, false).clear();
            } else {
                timeline.put(time, i % 16, i, 2 * i);
                model.put(time, i);
            }
        }
        try (FileChannel channel = temporaryFile()) {
            Row.write(channel, Long.MAX_VALUE, row -> row.put("times", timeline));
            for (Timeline either : List.of(timeline, Row.read(channel).timeline("times"))) {
                assertEquals(model.size(), either.size());
                for (int i = 0; i < 300; i++) {
                    long time = random.nextInt(7000) - 10;
                    int entry = either.entryAt(time);
                    int value = model.floorEntry(time).getValue();
                    assertEquals(
                            List.of(model.floorKey(time), value % 16, value, 2 * value),
                            List.of(either.start(entry), either.tag(entry), either.first(entry), either.second(entry)));
                }
            }
        }
    }

    @Property(tries = 30, seed = "1")
    void anyValuesComeBackFromAFile(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        long[] values = random.longs(random.nextInt(6000))
                .map(value -> value >> random.nextInt(Long.SIZE))
                .toArray();
        try (FileChannel channel = temporaryFile()) {
            Row.write(channel, Long.MAX_VALUE, row -> row.put("values", LongColumn.of(values)));
            assertArrayEquals(values, Row.read(channel).longs("values").stream().toArray());
        }
    }

    @Property(tries = 20, seed = "1")
    void groupsHaveTheirItemsInTheOrderOfTheirKeys(@ForAll long seed) {
        Random random = new Random(seed);
        int groupCount = 1 + random.nextInt(40);
        int[] groupOf = random.ints(random.nextInt(1000), -1, groupCount).toArray();
        long[] keys = random.longs(groupOf.length, -20, 20).toArray();
        Groups groups = new Groups(groupOf.length, groupCount, item -> groupOf[item], item -> keys[item]);
        IntStream.range(0, groupCount)
                .forEach(group -> assertEquals(
                        IntStream.range(0, groupOf.length)
                                .filter(item -> groupOf[item] == group)
                                .boxed()
                                .sorted(Comparator.comparingLong(item -> keys[item]))
                                .toList(),
                        IntStream.range(groups.start(group), groups.end(group))
                                .mapToObj(groups::item)
                                .toList()));
    }

    @Property(tries = 20, seed = "1")
    void sortingIsStableForAnyKeys(@ForAll long seed) {
        Random random = new Random(seed);
        int shift = random.nextInt(Long.SIZE);
        long[] keys =
                random.longs(random.nextInt(6000)).map(key -> key >> shift).toArray();
        assertArrayEquals(
                IntStream.range(0, keys.length)
                        .boxed()
                        .sorted(Comparator.comparingLong(i -> keys[i]))
                        .mapToInt(i -> i)
                        .toArray(),
                Sorted.places(keys));
    }

    @Example
    void aColumnMayBeLargerThanTheHeapHasRoomFor() {
        long heap = Runtime.getRuntime().maxMemory();
        long[][] ballast = new long[(int) (heap * 0.75 / 65536)][65536 / Long.BYTES];
        int size = (int) (heap * 0.3 / Long.BYTES);
        LongColumn column = new LongColumn();
        IntStream.range(0, size).forEach(column::add);
        column.set(size / 2, 0);
        assertEquals(
                (long) size * (size - 1) / 2 - size / 2,
                IntStream.range(0, size).mapToLong(column::get).sum());
        Reference.reachabilityFence(ballast);
    }

    @Example
    void nestedTablesAndAnyTextComeBackFromAFile() throws IOException {
        List<List<String>> groups =
                List.of(List.of("", "eight ch", "\u00e9\u4e16\ud83d\ude00"), List.of(), List.of("x".repeat(50_000)));
        try (FileChannel channel = temporaryFile()) {
            Row.write(
                    channel,
                    Long.MAX_VALUE,
                    row -> row.putRows(
                            "group",
                            groups,
                            (texts, group) -> group.putRows("item", texts, (text, item) -> item.put("text", text))));
            assertEquals(
                    groups, Row.read(channel).rows("group", group -> group.rows("item", item -> item.text("text"))));
        }
    }
}
