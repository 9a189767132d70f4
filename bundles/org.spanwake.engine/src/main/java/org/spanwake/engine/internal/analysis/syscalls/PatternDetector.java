package org.spanwake.engine.internal.analysis.syscalls;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Errno;
import org.spanwake.engine.internal.model.syscalls.OpenFile;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallCategory;
import org.spanwake.engine.internal.model.syscalls.SyscallEffect;
import org.spanwake.engine.internal.model.syscalls.SyscallFlag;

/** Recognises wasteful sequences in each thread's system calls, and reports them to {@link IoPatterns}. */
final class PatternDetector implements Consumer<Syscall> {
    /** The most bytes of a tiny read or write. */
    private static final int TINY_BYTES = 256;

    /** So many tiny transfers in a row count as a pattern, since they could have been one. */
    private static final int LEAST_RUN = 4;

    // A sync follows a small write if it flushes at most a page, in at most two writes: a header and a body.
    private static final int SMALL_BYTES = 4096;
    private static final int SMALL_WRITES = 2;

    /** How many recently used files are remembered for each thread. */
    private static final int RECENT_FILES = 16;

    /** What one thread has lately done with one file. */
    private static final class FileUse {
        int unsyncedWrites;
        long unsyncedBytes;
        int runLength;
        boolean runWrites;
        long runTask;

        /** The start, the end and the bytes of each call of a run that is not yet long enough to count. */
        final long[] pendingCalls = new long[3 * LEAST_RUN];

        /** The pattern that the current run counts towards, once it is long enough. */
        @Nullable
        IoPattern runPattern;

        void endRun() {
            runLength = 0;
            runPattern = null;
        }
    }

    /** What one thread has lately done. */
    private static final class ThreadHistory {
        final Map<String, FileUse> uses = new LinkedHashMap<>(4, 1, true);

        /** Numbers the thread's tasks: it grows when the thread waits for more work or moves to another span. */
        long task;

        int span = Spans.NONE;

        /** The descriptor of its last call if that would have blocked, or -1. */
        int wouldBlock = -1;

        FileUse use(OpenFile file) {
            FileUse use = uses.computeIfAbsent(file.name, name -> new FileUse());
            if (uses.size() > RECENT_FILES) {
                uses.remove(uses.keySet().iterator().next());
            }
            return use;
        }
    }

    /** When a thread was in one call. */
    private record CallInterval(CallingThread caller, long start, long end) {}

    private final IoPatterns patterns;
    private final Map<CallingThread, ThreadHistory> threads = new IdentityHashMap<>();

    /** For each file that was opened again and not read or written since, its open call and its syncs. */
    private final Map<OpenFile, List<CallInterval>> reopened = new WeakHashMap<>();

    PatternDetector(IoPatterns patterns) {
        this.patterns = patterns;
    }

    @Override
    public void accept(Syscall call) {
        if (!call.hasResult() || call.flags.contains(SyscallFlag.NO_START) || call.caller.isTracer()) {
            threads.remove(call.caller);
            return;
        }
        ThreadHistory history = threads.computeIfAbsent(call.caller, caller -> new ThreadHistory());
        if (call.span != history.span || waitsForWork(call)) {
            history.span = call.span;
            history.task++;
        }
        int blockedBefore = history.wouldBlock;
        history.wouldBlock = Errno.of(call.result) == Errno.EAGAIN ? call.descriptor : -1;
        OpenFile file = call.open;
        if (call.failed()) {
            failed(call, blockedBefore);
        } else if (file != null && file.kind != OpenFile.Kind.OTHER) {
            if (file.reopened) {
                followReopened(call, file);
            }
            if (call.reads() || call.writes()) {
                transferred(call, file, history);
            } else if (call.signature.effect == SyscallEffect.SYNCS) {
                synced(call, history.use(file));
            } else if (call.name().endsWith("lseek") && history.uses.containsKey(file.name)) {
                // Pieces from different places are not simply one read or write.
                history.use(file).endRun();
            }
        }
    }

    /** Whether a thread with no span is waiting. A lock counts too, as it looks like a wait for the next task. */
    private static boolean waitsForWork(Syscall call) {
        return call.span == Spans.NONE
                && (call.category() == SyscallCategory.POLL
                        || call.category() == SyscallCategory.SLEEP
                        || call.category() == SyscallCategory.LOCK);
    }

    private IoPattern pattern(IoPattern.Kind kind, Syscall call, String what) {
        CallingThread caller = call.caller;
        boolean connects = call.signature.effect == SyscallEffect.CONNECTS;
        String file = call.open == null || connects ? call.file : call.open.nameWithoutPort();
        IoPattern pattern =
                patterns.get(new IoPattern.Key(kind, caller.host().name(), caller.pid(), caller.process(), file, what));
        pattern.uncertain |= call.flags.contains(SyscallFlag.FILE_UNCERTAIN);
        return pattern;
    }

    private void count(IoPattern pattern, Syscall call, long bytes) {
        pattern.count++;
        pattern.bytes += bytes;
        patterns.addInterval(pattern, call.caller, call.start, call.end);
    }

    /** Counts a failed call, unless the error only means "not yet" or "time is up". A repeated EAGAIN counts. */
    private void failed(Syscall call, int blockedBefore) {
        int errno = Errno.of(call.result);
        boolean routine = call.category() == SyscallCategory.LOCK
                || errno >= Errno.ERESTARTSYS
                || errno == Errno.EINTR
                || errno == Errno.EINPROGRESS
                || errno == Errno.ETIME
                || (errno == Errno.ETIMEDOUT && call.descriptor < 0)
                || (errno == Errno.EAGAIN && (blockedBefore < 0 || blockedBefore != call.descriptor));
        if (!routine) {
            count(pattern(IoPattern.Kind.FAILING_CALL, call, call.name() + " with " + call.errno()), call, 0);
        }
    }

    private void followReopened(Syscall call, OpenFile file) {
        CallInterval interval = new CallInterval(call.caller, call.start, call.end);
        List<CallInterval> intervals = reopened.get(file);
        if (call.signature.effect == SyscallEffect.OPENS) {
            reopened.put(file, new ArrayList<>(List.of(interval)));
        } else if (intervals != null && call.signature.effect == SyscallEffect.SYNCS && intervals.size() <= LEAST_RUN) {
            intervals.add(interval);
        } else if (intervals != null && call.signature.effect == SyscallEffect.CLOSES && intervals.size() > 1) {
            IoPattern pattern = pattern(IoPattern.Kind.REOPEN_TO_SYNC, call, "");
            intervals.forEach(
                    earlier -> patterns.addInterval(pattern, earlier.caller(), earlier.start(), earlier.end()));
            count(pattern, call, 0);
            pattern.nanosBesideSync += intervals.get(0).end() - intervals.get(0).start() + call.duration();
            reopened.remove(file);
        } else if (call.signature.effect != SyscallEffect.CONTROLS
                && !call.name().contains("stat")) {
            reopened.remove(file);
        }
    }

    private void transferred(Syscall call, OpenFile file, ThreadHistory history) {
        FileUse use = history.use(file);
        if (call.writes()) {
            use.unsyncedWrites++;
            use.unsyncedBytes += call.result;
            if (file.synchronous) {
                synced(call, use);
                return;
            }
        }
        // A read that asks for much and gets little is not the reader's doing.
        long asked = call.number(call.signature.size, file.kind == OpenFile.Kind.FILE ? 0 : Long.MAX_VALUE);
        boolean tiny = call.result > 0 && call.result <= TINY_BYTES && (call.writes() || asked <= TINY_BYTES);
        if (!tiny || use.runWrites != call.writes() || use.runTask != history.task) {
            use.endRun();
            use.runWrites = call.writes();
            use.runTask = history.task;
        }
        if (tiny) {
            extendRun(call, use);
        }
    }

    private void extendRun(Syscall call, FileUse use) {
        if (use.runPattern != null) {
            count(use.runPattern, call, call.result);
            return;
        }
        use.pendingCalls[3 * use.runLength] = call.start;
        use.pendingCalls[3 * use.runLength + 1] = call.end;
        use.pendingCalls[3 * use.runLength + 2] = call.result;
        if (++use.runLength == LEAST_RUN) {
            IoPattern pattern =
                    pattern(call.writes() ? IoPattern.Kind.TINY_WRITES : IoPattern.Kind.TINY_READS, call, "");
            for (int i = 0; i < 3 * LEAST_RUN; i += 3) {
                pattern.count++;
                pattern.bytes += use.pendingCalls[i + 2];
                patterns.addInterval(pattern, call.caller, use.pendingCalls[i], use.pendingCalls[i + 1]);
            }
            use.runPattern = pattern;
        }
    }

    private void synced(Syscall call, FileUse use) {
        IoPattern pattern = pattern(IoPattern.Kind.SYNC_PER_WRITE, call, "");
        pattern.syncs++;
        if (use.unsyncedWrites > 0 && use.unsyncedWrites <= SMALL_WRITES && use.unsyncedBytes <= SMALL_BYTES) {
            count(pattern, call, use.unsyncedBytes);
        }
        use.unsyncedWrites = 0;
        use.unsyncedBytes = 0;
        use.endRun();
    }
}
