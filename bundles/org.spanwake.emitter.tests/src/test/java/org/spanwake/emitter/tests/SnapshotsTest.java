package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotsTest {
    /** Five real snapshots of numbered requests, whose thread left one CPU for another in between. */
    @Test
    void theEmptyPacketsOfLttng216DoNotHideTheOverlap(@TempDir Path folder) throws Exception {
        Path archive = Programs.CLASSES.resolve("snapshots-2.16.tar.xz");
        assertEquals(0, Programs.run("tar", "-xf", archive, "-C", folder).status());
        assertEquals(IntStream.rangeClosed(25, 41).mapToObj(n -> "slow-" + n).toList(), SyncEvents.ended(folder));
    }
}
