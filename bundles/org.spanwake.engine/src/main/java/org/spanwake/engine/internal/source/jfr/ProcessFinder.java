package org.spanwake.engine.internal.source.jfr;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/** Finds the process of a host that a JVM's files are of, and how their clock must be shifted to fit it. */
final class ProcessFinder {
    /** The kernel keeps this many characters of a thread's name. */
    private static final int NAME_LENGTH = 15;

    /**
     * How far a wall clock is taken to be off if too few waits tell. JFR and the tracer read the same one, so they
     * differ only if it was set in between, or by the drift of a cycle counter.
     */
    private static final long ASSUMED_UNCERTAINTY = 10_000_000;

    /** How far a wall clock may be off for the waits to correct it. */
    private static final long MOST_SHIFT = 250_000_000;

    private static final int MOST_WAITS = 100;

    /**
     * A process that fits.
     *
     * @param process its index
     * @param agreeing the share of the waits' stamps that bear it out; 0 if there were too few
     */
    record Match(int process, long shift, long uncertainty, double agreeing) {
        boolean isConfirmed() {
            return agreeing > 0;
        }
    }

    private final Jvm jvm;
    private final KernelHistory kernel;
    private final LongUnaryOperator times;

    ProcessFinder(Jvm jvm, KernelHistory kernel, LongUnaryOperator times) {
        this.jvm = jvm;
        this.kernel = kernel;
        this.times = times;
    }

    /** Whether the kernel's name of a thread is what it keeps of a Java name. */
    static boolean isCutFrom(KernelThread thread, @Nullable String javaName) {
        return javaName != null
                && thread.name().equals(javaName.substring(0, Math.min(NAME_LENGTH, javaName.length())));
    }

    /** @throws InputException with a clause that says why no process fits */
    Match find() throws InputException {
        if (jvm.files().stream()
                .noneMatch(file -> IntStream.range(0, file.size()).anyMatch(row -> overlapsTrace(file, row)))) {
            throw new InputException("it has no stack from the time of the kernel trace. Save it while recording");
        }
        Map<KernelProcess, List<KernelThread>> processes = new LinkedHashMap<>();
        kernel.threads()
                .forEach(thread -> processes
                        .computeIfAbsent(thread.process(), key -> new ArrayList<>())
                        .add(thread));
        processes.values().removeIf(threads -> !mayBe(threads));
        if (processes.isEmpty()) {
            throw new InputException("no process of the kernel trace has its threads. Is it of another host?");
        }
        List<Match> matches = new ArrayList<>();
        processes.forEach(
                (process, threads) -> fit(process, new ProcessThreads(threads)).ifPresent(matches::add));
        if (matches.isEmpty()) {
            throw new InputException("its waits do not fit what its threads did in the kernel trace, so it is of"
                    + " another process or the clock was set meanwhile");
        } else if (matches.size() > 1) {
            throw new InputException(matches.size() + " processes have its threads. Name it jfr/PID-1.jfr, with the"
                    + " pid that the JVM has on the host");
        }
        return matches.get(0);
    }

    private boolean overlapsTrace(JfrEvents file, int row) {
        return times.applyAsLong(file.starts.get(row)) <= kernel.end()
                && times.applyAsLong(file.ends.get(row)) >= kernel.start();
    }

    /** Whether a process has the JVM's pid; or else most of the threads with the JVM's ids have its names too. */
    private boolean mayBe(List<KernelThread> threads) {
        if (jvm.pid() != KernelProcess.UNKNOWN_PID && threads.get(0).process().pid() != KernelProcess.UNKNOWN_PID) {
            return threads.get(0).process().pid() == jvm.pid()
                    && threads.stream()
                            .anyMatch(thread ->
                                    jvm.names().containsKey(thread.namespace().vtid()));
        }
        int known = 0;
        int alike = 0;
        for (KernelThread thread : threads) {
            String name = jvm.names().get(thread.namespace().vtid());
            known += name == null ? 0 : 1;
            // The launcher's thread keeps the program's name.
            alike += isCutFrom(thread, name)
                            || ("main".equals(name) && thread.name().equals("java"))
                    ? 1
                    : 0;
        }
        return alike > 0 && 2 * alike >= known;
    }

    private Optional<Match> fit(KernelProcess process, ProcessThreads threads) {
        long stated = jvm.anchored() ? jvm.clock().uncertainty() : ASSUMED_UNCERTAINTY;
        ClockFit fit = new ClockFit(jvm.anchored() ? Math.min(stated, MOST_SHIFT) : MOST_SHIFT);
        addStamps(fit, threads);
        ClockFit.Shifts shifts = fit.shifts().orElse(null);
        if (shifts == null) {
            return Optional.of(new Match(process.index(), 0, stated, 0));
        } else if (!shifts.fit()) {
            return Optional.empty();
        }
        long spread = (shifts.most() - shifts.least()) / 2;
        // Waits that repeat evenly, or threads that seldom sleep, fit many shifts, and say no more than was assumed.
        boolean keeps = jvm.anchored() || (spread > stated && shifts.least() <= 0 && shifts.most() >= 0);
        return Optional.of(
                keeps
                        ? new Match(process.index(), 0, stated, shifts.agreeing())
                        : new Match(process.index(), shifts.least() + spread, spread, shifts.agreeing()));
    }

    /** Adds the ends of some waits, taken evenly from those of real threads that lie within the trace. */
    private void addStamps(ClockFit fit, ProcessThreads threads) {
        long waits = 0;
        for (JfrEvents file : jvm.files()) {
            waits += IntStream.range(0, file.size())
                    .filter(row -> isTestable(file, row))
                    .count();
        }
        long step = Math.max(1, waits / MOST_WAITS);
        long seen = 0;
        for (JfrEvents file : jvm.files()) {
            for (int row = 0; row < file.size(); row++) {
                if (isTestable(file, row) && seen++ % step == 0) {
                    long start = times.applyAsLong(file.starts.get(row));
                    long end = times.applyAsLong(file.ends.get(row));
                    KernelThread thread = threads.find(file.threads.get(row), start, end);
                    if (thread != null) {
                        fit.add(thread, start);
                        fit.add(thread, end);
                    }
                }
            }
        }
    }

    private boolean isTestable(JfrEvents file, int row) {
        return file.labels.get(row) >= 0
                && file.threads.get(row) > 0
                && times.applyAsLong(file.starts.get(row)) >= kernel.start()
                && times.applyAsLong(file.ends.get(row)) <= kernel.end();
    }
}
