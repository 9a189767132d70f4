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

/** Recognises wasteful sequences in each thread's calls. */
final class PatternDetector implements Consumer<Syscall> {
    /** The most bytes of a tiny read or write. */
    private static final int TINY = 256;

    /** How many tiny transfers in a row could have been one. */
    private static final int RUN = 4;

    /**
     * The most bytes, and the most writes, before a sync that follows a small write: a page, as a header and a body.
     */
    private static final int SMALL = 4096;

    private static final int SMALL_WRITES = 2;

    /** How many files a thread's recent use is kept of. */
    private static final int RECENT = 16;

    /** What one thread has lately done with one file. */
    private static final class Use {
        int unsyncedWrites;
        long unsyncedBytes;
        int run;
        boolean runWrites;
        long runTurn;

        /** The start, the end and the bytes of each call of a run that is still too short. */
        final long[] waiting = new long[3 * RUN];

        @Nullable
        IoPattern tiny;

        void endRun() {
            run = 0;
            tiny = null;
        }
    }

    /** What one thread has lately done. */
    private static final class Recent {
        final Map<String, Use> uses = new LinkedHashMap<>(4, 1, true);

        /** Grows whenever the thread waits for more work or goes on to another span. */
        long turn;

        int span = Spans.NONE;

        /** The descriptor of its last call if that would have blocked, or -1. */
        int wouldBlock = -1;
    }

    private record Visit(CallingThread caller, long start, long end) {}

    private final IoPatterns patterns;
    private final Map<CallingThread, Recent> threads = new IdentityHashMap<>();

    /** The opening and the syncs of each file that was opened again and has not been read or written. */
    private final Map<OpenFile, List<Visit>> reopened = new WeakHashMap<>();

    PatternDetector(IoPatterns patterns) {
        this.patterns = patterns;
    }

    @Override
    public void accept(Syscall call) {

        if (!call.hasResult() || call.flags.contains(SyscallFlag.NO_START) || call.caller.isTracer()) {
            threads.remove(call.caller);
            return;
        }
        Recent recent = threads.computeIfAbsent(call.caller, caller -> new Recent());
        if (call.span != recent.span || waitsForWork(call)) {
            recent.span = call.span;
            recent.turn++;
        }
        int blockedBefore = recent.wouldBlock;
        recent.wouldBlock = Errno.of(call.result) == Errno.EAGAIN ? call.descriptor : -1;
        OpenFile file = call.open;
        if (call.failed()) {
            failed(call, blockedBefore);
        } else if (file != null && file.kind != OpenFile.Kind.OTHER) {
            if (file.reopened) {
                followReopened(call, file);
            }
            if (call.reads() || call.writes()) {
                transferred(call, file, recent);
            } else if (call.signature.effect == SyscallEffect.SYNCS) {
                synced(call, use(recent, file));
            } else if (call.name().endsWith("lseek") && recent.uses.containsKey(file.name)) {
                // Pieces from different places are not simply one read or write.
                use(recent, file).endRun();
            }
        }
    }

    /** Outside a span, nothing tells a wait for a lock from one for the next task. */
    private static boolean waitsForWork(Syscall call) {
        return call.span == Spans.NONE
                && (call.category() == SyscallCategory.POLL
                        || call.category() == SyscallCategory.SLEEP
                        || call.category() == SyscallCategory.LOCK);
    }

    private IoPattern pattern(IoPattern.Kind kind, Syscall call, String what) {
        CallingThread caller = call.caller;
        String file = call.open == null ? call.file : call.open.nameWithoutPort();
        if (call.signature.effect == SyscallEffect.CONNECTS) {
            file = call.file;
        }
        IoPattern pattern =
                patterns.get(new IoPattern.Key(kind, caller.host().name(), caller.pid(), caller.process(), file, what));
        pattern.uncertain |= call.flags.contains(SyscallFlag.FILE_UNCERTAIN);
        return pattern;
    }

    private void count(IoPattern pattern, Syscall call, long bytes) {
        pattern.count++;
        pattern.bytes += bytes;
        patterns.mark(pattern, call.caller, call.start, call.end);
    }

    /** Some errors are how a call says "not yet" or "time is up". Asking again at once is still a waste. */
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
        Visit visit = new Visit(call.caller, call.start, call.end);
        List<Visit> visits = reopened.get(file);
        if (call.signature.effect == SyscallEffect.OPENS) {
            reopened.put(file, new ArrayList<>(List.of(visit)));
        } else if (visits != null && call.signature.effect == SyscallEffect.SYNCS && visits.size() <= RUN) {
            visits.add(visit);
        } else if (visits != null && call.signature.effect == SyscallEffect.CLOSES && visits.size() > 1) {
            IoPattern pattern = pattern(IoPattern.Kind.REOPEN_TO_SYNC, call, "");
            visits.forEach(earlier -> patterns.mark(pattern, earlier.caller(), earlier.start(), earlier.end()));
            count(pattern, call, 0);
            pattern.nanosBesideSync += visits.get(0).end() - visits.get(0).start() + call.duration();
            reopened.remove(file);
        } else if (call.signature.effect != SyscallEffect.CONTROLS
                && !call.name().contains("stat")) {
            reopened.remove(file);
        }
    }

    private static Use use(Recent recent, OpenFile file) {
        Use use = recent.uses.computeIfAbsent(file.name, name -> new Use());
        if (recent.uses.size() > RECENT) {
            recent.uses.remove(recent.uses.keySet().iterator().next());
        }
        return use;
    }

    private void transferred(Syscall call, OpenFile file, Recent recent) {
        Use use = use(recent, file);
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
        boolean tiny = call.result > 0 && call.result <= TINY && (call.writes() || asked <= TINY);
        if (!tiny || use.runWrites != call.writes() || use.runTurn != recent.turn) {
            use.endRun();
            use.runWrites = call.writes();
            use.runTurn = recent.turn;
        }
        if (tiny) {
            extendRun(call, use);
        }
    }

    private void extendRun(Syscall call, Use use) {
        if (use.tiny != null) {
            count(use.tiny, call, call.result);
            return;
        }
        use.waiting[3 * use.run] = call.start;
        use.waiting[3 * use.run + 1] = call.end;
        use.waiting[3 * use.run + 2] = call.result;
        if (++use.run == RUN) {
            IoPattern pattern =
                    pattern(call.writes() ? IoPattern.Kind.TINY_WRITES : IoPattern.Kind.TINY_READS, call, "");
            for (int i = 0; i < 3 * RUN; i += 3) {
                pattern.count++;
                pattern.bytes += use.waiting[i + 2];
                patterns.mark(pattern, call.caller, use.waiting[i], use.waiting[i + 1]);
            }
            use.tiny = pattern;
        }
    }

    private void synced(Syscall call, Use use) {
        IoPattern pattern = pattern(IoPattern.Kind.SYNC_PER_WRITE, call, "");
        pattern.chances++;
        if (use.unsyncedWrites > 0 && use.unsyncedWrites <= SMALL_WRITES && use.unsyncedBytes <= SMALL) {
            count(pattern, call, use.unsyncedBytes);
        }
        use.unsyncedWrites = 0;
        use.unsyncedBytes = 0;
        use.endRun();
    }
}
