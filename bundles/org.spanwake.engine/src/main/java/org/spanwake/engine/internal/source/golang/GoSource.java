package org.spanwake.engine.internal.source.golang;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.stacks.StackLog;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.source.UserThreadSink;

/** Gives each host the goroutines of its Go processes. A file that cannot be used is named, and costs only itself. */
public final class GoSource {
    /** The recorder's name for a file: the pid on the host, a number, and the shift of a time namespace. */
    private static final Pattern NAME = Pattern.compile("(\\d{1,9})-\\d+(?:_(-?\\d{1,18}))?\\.trace");

    /**
     * A file with one run of a process's execution trace, or a chunk's part of one. It starts at a time of its host's
     * {@code CLOCK_MONOTONIC}.
     */
    private record Run(Path file, int host, int pid, long shift, long start) {}

    private final List<TraceSource> hosts;
    private final StackTable table;
    private final List<Run> runs = new ArrayList<>();
    private final Counters refusals = new Counters();

    public GoSource(List<Path> files, List<TraceSource> hosts, StackTable table) {
        this.hosts = hosts;
        this.table = table;
        for (Path file : files) {
            try {
                runs.add(open(file));
            } catch (IOException e) {
                refusals.raise(Counter.UNUSED_GO_TRACES, file + ": " + e.getMessage());
            }
        }
        runs.sort(Comparator.comparingLong(Run::start));
    }

    public static boolean startsWithMagic(byte[] head) {
        return BatchInput.versionIn(head).isPresent();
    }

    private Run open(Path file) throws IOException {
        long start;
        try (InputStream bytes = Files.newInputStream(file)) {
            Batch first = new BatchInput(bytes).next();
            start = first == null ? 0 : Generation.nanos(first.ticks);
        } catch (DamageException e) {
            start = 0;
        }
        Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
        if (!name.matches()) {
            throw new InputException("its name does not tell its process. Keep the name that spanwake record gave it");
        }
        long shift = name.group(2) == null ? 0 : Long.parseLong(name.group(2));
        return new Run(file, hostOf(file), Integer.parseInt(name.group(1)), shift, start - shift);
    }

    /** A file belongs to the host whose traces lie nearest. */
    private int hostOf(Path file) throws InputException {
        List<Integer> nearness = hosts.stream().map(host -> host.nearness(file)).toList();
        int host = hosts.isEmpty() ? -1 : nearness.indexOf(Collections.max(nearness));
        if (host < 0 || !hosts.get(host).has(TraceSource.Content.KERNEL_TRACE)) {
            throw new InputException("goroutines need a kernel trace of their host");
        } else if (nearness.lastIndexOf(nearness.get(host)) != host) {
            throw new InputException("it may be of several hosts. Put it into the folder of its own");
        }
        return host;
    }

    /** The size of the files that will be read. */
    public long bytes() {
        return runs.stream().mapToLong(run -> run.file.toFile().length()).sum();
    }

    /** Counts the files that belong to no host. */
    public void report(Counters counters) {
        counters.addAll(refusals);
    }

    /**
     * Reads a host's goroutines, which must come before its sync events.
     *
     * @param runtimes makes a sink for each process
     */
    public void read(
            int host, KernelHistory kernel, Supplier<UserThreadSink> runtimes, StackLog log, TraceSource.Pass pass)
            throws IOException {
        Map<Integer, GoProcess> processes = new LinkedHashMap<>();
        Map<Path, List<Run>> byName = runs.stream()
                .filter(run -> run.host == host)
                .collect(Collectors.groupingBy(run -> run.file.getFileName(), LinkedHashMap::new, Collectors.toList()));
        for (List<Run> parts : byName.values()) {
            Run run = parts.get(0);
            long offset = hosts.get(host).folders().get(0).clockOffset() - run.shift;
            LongUnaryOperator clock = time -> pass.clock().applyAsLong(time + offset);
            GoProcess process = processes.computeIfAbsent(run.pid, pid -> follow(pid, kernel, runtimes, log));
            if (process == null) {
                pass.counters()
                        .raise(Counter.UNUSED_GO_TRACES, run.file + ": the kernel trace has no process " + run.pid);
            } else if (run.start > 0 && clock.applyAsLong(run.start + run.shift) < process.now()) {
                pass.counters()
                        .raise(Counter.UNUSED_GO_TRACES, run.file + ": another file has the same process and time");
            } else {
                process.setClock(clock);
                ExecutionTrace trace = new ExecutionTrace(process);
                for (Run part : parts) {
                    read(part.file, trace, pass);
                }
                trace.end();
            }
        }
    }

    private @Nullable GoProcess follow(int pid, KernelHistory kernel, Supplier<UserThreadSink> runtimes, StackLog log) {
        List<KernelThread> threads = kernel.threads().stream()
                .filter(thread -> pid != 0 && thread.process().pid() == pid)
                .toList();
        return threads.isEmpty() ? null : new GoProcess(threads, runtimes.get(), log, table);
    }

    private static void read(Path file, ExecutionTrace trace, TraceSource.Pass pass) throws IOException {
        try (InputStream bytes = new ProxyInputStream(Files.newInputStream(file)) {
            @Override
            protected void afterRead(int count) {
                pass.progress().accept(Math.max(0, count));
            }
        }) {
            trace.read(bytes, damage -> pass.counters().raise(Counter.DAMAGED_GO_TRACES, file + ": " + damage));
        }
    }
}
