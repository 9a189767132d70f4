package org.spanwake.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Reads the system calls of labs. */
abstract class CallScenario {
    static final int AT_FDCWD = -100;
    static final int O_CLOEXEC = 02000000;

    @TempDir
    Path folder;

    /** Thread 1 of process 1, on CPU 0 from 1 ms. */
    final Lab lab = new Lab().threads("main", "helper").run(1, 0, 1);

    /** Where the next call begins. */
    double now = 10;

    List<String> warnings = List.of();

    /** A call on CPU 0 that takes a millisecond, and is followed by another of rest. */
    void call(String name, int result, Object... arguments) {
        lab.event(now, 0, "syscall_entry_" + name, arguments).exit(now + 1, 0, name, result);
        now += 2;
    }

    void open(String path, int flags, int result) {
        call("openat", result, "dfd", AT_FDCWD, "filename", path, "flags", flags);
    }

    void write(int descriptor, int bytes) {
        call("write", bytes, "fd", descriptor, "count", bytes);
    }

    void close(int descriptor) {
        call("close", 0, "fd", descriptor);
    }

    /** Something that is made of a recording's calls. */
    @FunctionalInterface
    interface Use<T> {
        T of(SyscallReader calls) throws IOException;
    }

    <T> T using(Use<T> use) throws IOException {
        lab.write(folder);
        return usingWritten(use);
    }

    <T> T usingWritten(Use<T> use) throws IOException {
        try (Pipeline pipeline = new Pipeline(List.of(folder), Progress.NONE)) {
            SyscallReader calls = pipeline.syscalls(pipeline.analysisOfTraces());
            T result = use.of(calls);
            warnings = calls.warnings();
            return result;
        }
    }

    static Use<List<String>> lines(String names, Function<Syscall, String> line) {
        return calls -> {
            List<String> lines = new ArrayList<>();
            calls.read(
                    call -> call.name().matches(names),
                    call -> lines.add(line.apply(call).strip()),
                    Progress.NONE);
            return lines;
        };
    }
}
