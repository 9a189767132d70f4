package org.spanwake.cli.record;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the recorded machine has room for. Sizes are in bytes.
 *
 * @param presentCpus all its CPUs, however few this process may use
 * @param possibleCpus the CPUs that it could have. A virtual machine that allows hot-add may have 2 present and 128
 *     possible
 * @param availableMemory the kernel's estimate of the memory that can be had without swapping
 * @param freeSharedMemory the free room in /dev/shm
 * @param freeDisk the free room where the recording goes
 */
record Machine(
        int presentCpus, int possibleCpus, long memory, long availableMemory, long freeSharedMemory, long freeDisk) {

    static Machine read(Path output) throws IOException {
        Path cpus = Path.of("/sys/devices/system/cpu");
        String[] folders = cpus.toFile().list((folder, name) -> name.matches("cpu\\d+"));
        int present = Math.max(Runtime.getRuntime().availableProcessors(), folders == null ? 1 : folders.length);
        // The file is a list such as "0-3,8-11". LTTng goes by its last number.
        int possible = (int) number(cpus.resolve("possible"), "(\\d{1,5})\\s*$").orElse(0) + 1;
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        long availableKib =
                number(Path.of("/proc/meminfo"), "MemAvailable:\\s*(\\d+)").orElse(memory >> 10);
        File shared = new File("/dev/shm");
        // A tmpfs with no limit gives its size as 0.
        long freeShared = shared.getTotalSpace() == 0 ? Long.MAX_VALUE : shared.getUsableSpace();
        File disk = output.toFile();
        while (!disk.exists() && disk.getParentFile() != null) {
            disk = disk.getParentFile();
        }
        return new Machine(
                present, Math.max(present, possible), memory, availableKib << 10, freeShared, disk.getUsableSpace());
    }

    /** How much memory one kind of buffers may take by default. */
    long memoryShare() {
        return memory / 8;
    }

    private static OptionalLong number(Path file, String pattern) throws IOException {
        Matcher found = Pattern.compile(pattern).matcher(Files.isReadable(file) ? Files.readString(file) : "");
        return found.find() ? OptionalLong.of(Long.parseLong(found.group(1))) : OptionalLong.empty();
    }
}
