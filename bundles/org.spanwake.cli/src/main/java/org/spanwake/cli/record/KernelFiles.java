package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.spanwake.cli.procfs.Task;
import org.spanwake.ctf.model.Clock;

/** Where the kernel's own file systems are. Tests give folders that stand for them. */
record KernelFiles(Path proc, Path sys, Path tracefs) {
    static final Path USUAL_TRACEFS = Path.of("/sys/kernel/tracing");
    static final KernelFiles HOST = new KernelFiles(
            Path.of("/proc"),
            Path.of("/sys"),
            Path.of(System.getenv().getOrDefault("TRACEFS_PATH", USUAL_TRACEFS.toString())));

    Task self() {
        return new Task(proc.resolve("self"));
    }

    String sysctl(String name) throws IOException {
        return Files.readString(proc.resolve("sys/kernel").resolve(name)).strip();
    }

    /** The monotonic clock, which LTTng too identifies by the id of this boot. */
    Clock clock() throws IOException {
        long offset = Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS) - System.nanoTime();
        return new Clock(sysctl("random/boot_id"), 1_000_000_000, offset);
    }

    KernelTypes types() throws IOException {
        return new KernelTypes(sys.resolve("kernel/btf/vmlinux"));
    }

    /** A CPU that cannot be taken offline has no such file. */
    boolean isOnline(int cpu) throws IOException {
        Path folder = sys.resolve("devices/system/cpu/cpu" + cpu);
        Path online = folder.resolve("online");
        return Files.exists(online) ? Files.readString(online).startsWith("1") : Files.exists(folder);
    }

    /** The numbers that follow a prefix in the names of a folder's entries, in order. None if the folder is gone. */
    static List<Integer> numbered(Path folder, String prefix) {
        Pattern pattern = Pattern.compile(prefix + "\\d{1,9}");
        return Stream.ofNullable(folder.toFile().list())
                .flatMap(Stream::of)
                .filter(pattern.asMatchPredicate())
                .map(name -> Integer.valueOf(name.substring(prefix.length())))
                .sorted()
                .toList();
    }
}
