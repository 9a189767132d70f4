package org.spanwake.engine.internal.track.kernel;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.model.kernel.BlockRequests;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Timeline;

/** The state that the kernel trackers share while one host's trace is read. It becomes a {@link KernelHistory}. */
final class TrackedHost {
    final Set<Capability> capabilities;
    final Interner<String> names = new Interner<>();
    final Counters counters = new Counters();
    final IntervalSet losses = new IntervalSet();
    final BlockRequests blockRequests = new BlockRequests(null);
    final KernelHistory.Evidence evidence = new KernelHistory.Evidence();
    final ThreadLifetimes threads = new ThreadLifetimes();
    TrackedCpu[] cpus = {};
    boolean hasStateDump;
    long start = Long.MIN_VALUE;
    long end = Long.MAX_VALUE;

    TrackedHost(Set<Capability> capabilities) {
        this.capabilities = EnumSet.noneOf(Capability.class);
        this.capabilities.addAll(capabilities);
        // Interned first, so that its number is KernelHistory.FUTEX.
        names.id("futex");
    }

    TrackedCpu cpu(int index) {
        if (index >= cpus.length) {
            addCpus(index);
        }
        return cpus[index];
    }

    private void addCpus(int highest) {
        TrackedCpu[] known = cpus;
        cpus = IntStream.rangeClosed(0, highest)
                .mapToObj(i -> i < known.length ? known[i] : new TrackedCpu(i))
                .toArray(TrackedCpu[]::new);
    }

    /** The system call that a thread is in, or the empty string. */
    String callName(TrackedThread thread) {
        return thread.callName() < 0 ? "" : names.get(thread.callName());
    }

    KernelHistory finish(Tracer tracer) {
        List<Timeline> occupants = Stream.of(cpus).map(cpu -> cpu.occupants).toList();
        List<KernelThread> all = threads.finish();
        List<String> allNames = names.values();
        return new KernelHistory(
                tracer,
                capabilities,
                all,
                occupants,
                allNames,
                hasStateDump,
                start,
                end,
                losses,
                blockRequests,
                evidence);
    }
}
