package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Sets how Spanwake's own process appears to the machine that it traces. */
public final class OwnProcess {
    private OwnProcess() {}

    /**
     * Renames this process and this thread. It appears in its own trace, where "java" would be taken for the service.
     */
    public static void rename() {
        try {
            Files.writeString(Path.of("/proc/self/comm"), "spanwake");
            Files.writeString(Path.of("/proc/thread-self/comm"), "spanwake");
        } catch (IOException harmless) {
            return;
        }
    }

    /**
     * Lowers the priority of its threads, for the CPU and so for the disk. On Linux, each thread has its own, which the
     * threads that it starts inherit. Returns false if the program for that is missing.
     */
    public static boolean lowerPriority(int niceness) throws IOException {
        // A thread may end meanwhile, or have a lower priority already. Neither is a failure.
        return Shell.run("renice -n " + niceness + " -p $(ls /proc/$PPID/task); command -v renice")
                .ok();
    }
}
