package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MutationTest {
    private static final byte[] TELLING = "\0\1\177\377 0189af{}[];\"-".getBytes(StandardCharsets.ISO_8859_1);

    @ParameterizedTest
    @EnumSource(Fuzz.Target.class)
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void damagedInputIsRefusedOrGivesPathsThatTile(Fuzz.Target target, @TempDir Path folder) throws Exception {
        Fuzz fuzz = new Fuzz(target, folder);
        int used = fuzz.seed.length;
        while (fuzz.seed[used - 1] == 0) {
            used--;
        }
        assertTrue(fuzz.analyse(fuzz.seed) > 0, "the undamaged input has spans");
        int analysed = 0;
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed * 0x9E37_79B9L);
            byte[] input = Arrays.copyOf(fuzz.seed, seed % 10 == 0 ? 1 + random.nextInt(used) : fuzz.seed.length);
            for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
                input[random.nextInt(Math.min(used, input.length))] =
                        random.nextBoolean() ? TELLING[random.nextInt(TELLING.length)] : (byte) random.nextInt();
            }
            analysed += assertDoesNotThrow(() -> fuzz.analyse(input), "seed " + seed) > 0 ? 1 : 0;
        }
        // Damage to events costs only their packet. Any other is usually fatal.
        int least =
                switch (target) {
                    case JFR -> 200;
                    case PACKETS, KERNEL, SYNC, PAGES -> 100;
                    default -> 10;
                };
        assertTrue(analysed >= least, analysed + " inputs had paths to check");
    }
}
