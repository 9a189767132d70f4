package org.spanwake.cli.record;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.rings.Drainer;

/** The process of {@code --pid} and those below it. After a restart, that can be its successor. */
final class FollowedService {
    /** A new instance may start a little before the old one ends. */
    private static final Duration HANDOVER = Duration.ofSeconds(10);

    private final ProcessHandle.Info original;
    private volatile ProcessHandle process;
    private volatile LongPredicate tree;
    private @Nullable Instant endedAt;

    FollowedService(long pid) throws IOException {
        process = ProcessHandle.of(pid)
                .orElseThrow(() -> new IOException("--pid " + pid + ": there is no such process. For a container,"
                        + " give its id on the host: docker inspect -f '{{.State.Pid}}' NAME"));
        original = process.info();
        tree = Drainer.treeOf(pid);
    }

    long pid() {
        return process.pid();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Whether a process belongs to the service. Any thread may ask. */
    boolean contains(long pid) {
        return tree.test(pid);
    }

    Stream<ProcessHandle> processes() {
        return Stream.concat(Stream.of(process), process.descendants());
    }

    /** If the process has ended, follows the first new one that has its command line and its user. */
    void followRestart(Consumer<String> say) {
        if (isAlive()) {
            return;
        } else if (endedAt == null) {
            endedAt = Instant.now();
            tree = pid -> false;
            say.accept("process " + pid() + " has ended; waiting for a new one with the same command line");
        }
        Instant earliest = endedAt.minus(HANDOVER);
        Optional<ProcessHandle> successor = ProcessHandle.allProcesses()
                .filter(other -> isLikeOriginal(other) && start(other).isAfter(earliest))
                .filter(other -> other.parent().filter(this::isLikeOriginal).isEmpty())
                .min(Comparator.comparing(FollowedService::start));
        if (successor.isPresent()) {
            process = successor.get();
            tree = Drainer.treeOf(pid());
            endedAt = null;
            say.accept("following process " + pid());
        }
    }

    private boolean isLikeOriginal(ProcessHandle other) {
        ProcessHandle.Info info = other.info();
        return info.commandLine().isPresent()
                && info.commandLine().equals(original.commandLine())
                && info.user().equals(original.user());
    }

    private static Instant start(ProcessHandle process) {
        return process.info().startInstant().orElse(Instant.MIN);
    }
}
