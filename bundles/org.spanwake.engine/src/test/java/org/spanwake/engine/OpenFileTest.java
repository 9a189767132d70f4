package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.model.syscalls.OpenFile;

class OpenFileTest {
    @ParameterizedTest
    @CsvSource({
        "/var/lib/db, true",
        "/dev/sda1, true",
        "/srv/dev/shm/a, true",
        "/dev/shm/PostgreSQL.7, false",
        "/memfd:heap (deleted), false",
        "/dev/mqueue/jobs, false",
        "/proc/1/stat, false",
        "/dev/null, false",
        "socket:[7], false"
    })
    void whatLivesInMemoryIsNotOnStorage(String name, boolean onStorage) {
        assertEquals(onStorage, OpenFile.dumped(name).onStorage);
    }
}
