package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.source.SwitchState;
import org.spanwake.engine.internal.source.lttng.SwitchEncoding;

class SwitchStateTest {
    /** The values are those of include/linux/sched.h in each kernel, as each tracer passes them on. */
    @ParameterizedTest
    @CsvSource({
        "3.6.11-1-ARCH, 2.1.0, 0 512, 1 4 8 260, 2 130, 64",
        "3.14.23, 2.5.0, 0 1024, 1 4 8 512, 2 130, 64",
        "4.4.3-1-ARCH, 2.8.0, 0 2048, 1 4 8 512 1026, 2 130, 64",
        "4.13.0, 2.11.0, 0 4096, 1 4 8 512 1026, 2 130, 64",
        "4.15.0-65-generic, 2.10.8, 0 4096, 1 4 8 64 1026 260, 2 258, 128",
        "4.14.1, 2.9.14, 0 4096, 1 64 1026, 2 258, 128",
        "4.15.0, 2.10.11, 0 4096, 1 64 1026, 2 258, 128",
        "4.14.1, 2.9.15, 0 256, 1 4 8 64 128, 2, 16 32",
        "4.15.0, 2.10.12, 0 256, 1 4 8 64 128, 2, 16 32",
        "5.4.0, 2.11.0, 0 256, 1 4 8 64 128, 2, 16 32",
        "6.1.0-47-cloud-amd64, 2.13.9, 0 256, 1 4 8 64 128, 2, 16 32",
        "7.2.12+deb14, 2.16.0, 0 256, 1 4 8 64 128, 2, 16 32"
    })
    void decodesEachEncoding(
            String kernel, String modules, String runnable, String sleeping, String blocked, String dead) {
        int[] version =
                Stream.of(modules.split("\\.")).mapToInt(Integer::parseInt).toArray();
        SwitchEncoding encoding = SwitchEncoding.of(kernel, version[0], version[1], version[2]);
        Map.of(
                        SwitchState.RUNNABLE,
                        runnable,
                        SwitchState.SLEEPING,
                        sleeping,
                        SwitchState.UNINTERRUPTIBLE,
                        blocked,
                        SwitchState.DEAD,
                        dead,
                        SwitchState.INVALID,
                        "-1 65536")
                .forEach((state, values) -> Stream.of(values.split(" "))
                        .forEach(value -> assertEquals(state, encoding.decode(Long.parseLong(value)), value)));
    }
}
