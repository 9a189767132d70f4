package org.spanwake.engine.internal.source.jfr;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.MonitorEntry;
import org.spanwake.engine.internal.model.stacks.StackLog;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.text.Words;

/**
 * Gives each host the stacks of the JVMs that ran on it. A file that fits no process is named, and costs only itself.
 */
public final class JfrSource implements AutoCloseable {
    /** With a clock that is less sure than this, a short turn at a monitor may be given to the wrong thread. */
    private static final long MAX_DOUBT_FOR_HOLDERS = 1_000_000;

    private record Found(int host, ProcessFinder.Match match) {}

    /** Null for a recording with no JFR file, which then loads none of the other classes. */
    private final @Nullable JfrFiles files;

    private final List<TraceSource> hosts;
    private final Map<Jvm, Found> found = new IdentityHashMap<>();
    private final Map<Jvm, String> refusals = new IdentityHashMap<>();
    private List<Jvm> jvms = List.of();

    /** Starts to read some files. */
    public JfrSource(List<Path> paths, List<TraceSource> hosts, StackTable table) {
        this.files = paths.isEmpty() ? null : new JfrFiles(paths, table);
        this.hosts = hosts;
    }

    /** Finds a host's JVMs, and returns its history with their threads' full names. */
    public KernelHistory identify(int host, KernelHistory kernel, TraceSource.Pass pass) {
        if (files == null) {
            return kernel;
        }
        jvms = files.jvms(() -> pass.progress().accept(0));
        List<KernelThread> threads = new ArrayList<>(kernel.threads());
        for (Jvm jvm : jvms) {
            if (!found.containsKey(jvm)) {
                search(jvm, host, kernel, pass.clock());
            }
            Found where = found.get(jvm);
            if (where != null && where.host == host) {
                threads.replaceAll(
                        thread -> thread.process().index() == where.match.process() ? named(thread, jvm) : thread);
            }
        }
        return kernel.with(threads, kernel.evidence());
    }

    private static KernelThread named(KernelThread thread, Jvm jvm) {
        String name = jvm.names().get(thread.namespace().vtid());
        return name != null && ProcessFinder.isCutFrom(thread, name) ? thread.withName(name) : thread;
    }

    /** Files belong to the host whose traces lie nearest. Among several, their waits must tell. */
    private void search(Jvm jvm, int host, KernelHistory kernel, LongUnaryOperator clock) {
        List<Integer> nearness =
                hosts.stream().map(source -> source.nearness(jvm.path())).toList();
        int nearest = Collections.max(nearness);
        if (nearness.get(host) != nearest) {
            return;
        }
        try {
            ProcessFinder.Match match = new ProcessFinder(jvm, kernel, jvm.times(hosts.get(host), clock)).find();
            if (match.isConfirmed() || Collections.frequency(nearness, nearest) == 1) {
                found.put(jvm, new Found(host, match));
            } else {
                refusals.put(jvm, "it may be of several hosts. Put it into the folder of its own");
            }
        } catch (InputException e) {
            refusals.putIfAbsent(jvm, requireNonNull(e.getMessage()));
        }
    }

    /** Adds the stacks and pauses of a host's JVMs. The host must have its virtual threads by now. */
    public void addTo(StackLog log, Host host, LongUnaryOperator clock) {
        for (Jvm jvm : jvms) {
            Found where = found.get(jvm);
            if (where != null && where.host == host.index()) {
                List<KernelThread> threads = host.kernel().threads().stream()
                        .filter(thread -> thread.process().index() == where.match.process())
                        .toList();
                LongUnaryOperator times =
                        jvm.times(hosts.get(host.index()), clock).andThen(time -> time + where.match.shift());
                long doubt = where.match.uncertainty();
                ProcessThreads byId = new ProcessThreads(threads);
                jvm.files().forEach(file -> add(file, byId, times, doubt, log, host.kernel()));
                if (doubt <= MAX_DOUBT_FOR_HOLDERS) {
                    jvm.files().forEach(file -> addMonitors(file, byId, times, host));
                }
                for (JfrEvents.Pause pause : jvm.pauses()) {
                    log.paused(
                            threads.get(0).process(),
                            times.applyAsLong(pause.start()) + doubt,
                            times.applyAsLong(pause.end()) - doubt,
                            pause.name());
                }
            }
        }
    }

    private static void add(
            JfrEvents file,
            ProcessThreads threads,
            LongUnaryOperator times,
            long doubt,
            StackLog log,
            KernelHistory kernel) {
        for (int row = 0; row < file.size(); row++) {
            long start = times.applyAsLong(file.starts.get(row));
            long end = times.applyAsLong(file.ends.get(row));
            KernelThread thread = threads.find(file.threads.get(row), start, end);
            if (thread == null || start > kernel.end() || end < kernel.start() || end < start) {
                continue;
            }
            // A sample of a carrier is of the virtual thread that it carries.
            int actor = kernel.actor(thread.index(), start);
            int stack = file.stacks.get(row);
            int label = file.labels.get(row);
            switch (label) {
                case StackLog.RUNNING_SAMPLE -> log.sampledRunning(actor, start - doubt, end + doubt, stack);
                case StackLog.ANY_SAMPLE -> log.sampled(actor, start - doubt, end + doubt, stack);
                default -> log.waited(thread.index(), start + doubt, end - doubt, stack, file.awaited.get(label));
            }
        }
    }

    private static void addMonitors(JfrEvents file, ProcessThreads threads, LongUnaryOperator times, Host host) {
        for (JfrEvents.Monitor monitor : file.monitors) {
            long start = times.applyAsLong(file.starts.get(monitor.row()));
            long end = times.applyAsLong(file.ends.get(monitor.row()));
            KernelThread waiter = threads.find(file.threads.get(monitor.row()), start, end);
            KernelThread holder = threads.find(monitor.lastHolder(), start, end);
            if (waiter != null && start < end) {
                int lastHolder = holder == null ? -1 : holder.index();
                host.owners()
                        .monitorEntries
                        .add(new MonitorEntry(
                                waiter.process().index(), monitor.address(), waiter.index(), start, end, lastHolder));
            }
        }
    }

    /** Counts the files that were not used, and says how sure the times are of those that have no anchors. */
    public void report(Counters counters) {
        if (files == null) {
            return;
        }
        jvms = files.jvms(() -> {});
        counters.addAll(files.counters());
        for (Jvm jvm : jvms) {
            Found where = found.get(jvm);
            if (where == null) {
                String why = refusals.getOrDefault(jvm, "stacks need a kernel trace of their host");
                counters.raise(Counter.UNUSED_STACK_FILES, jvm.label() + ": " + why);
            } else if (!jvm.anchored()) {
                counters.raise(Counter.STACKS_ON_WALL_CLOCK, jvm.label() + ": " + describe(where.match));
            }
        }
    }

    private static String describe(ProcessFinder.Match match) {
        String within = "within " + Words.duration(match.uncertainty());
        return match.isConfirmed()
                ? "its waits fit the kernel's, and its times are right to " + within
                : "its times are taken to be right to " + within + ", as it has too few waits to test that";
    }

    @Override
    public void close() {
        if (files != null) {
            files.close();
        }
    }
}
