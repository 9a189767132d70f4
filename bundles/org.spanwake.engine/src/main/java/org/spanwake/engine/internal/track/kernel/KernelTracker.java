package org.spanwake.engine.internal.track.kernel;

import com.carrotsearch.hppc.LongIntHashMap;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.carryover.KnownHost;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.model.kernel.PacketHeader;
import org.spanwake.engine.internal.source.KernelSink;
import org.spanwake.engine.internal.source.ListedDescriptor;
import org.spanwake.engine.internal.source.SwitchState;
import org.spanwake.engine.internal.source.SyscallEvent;
import org.spanwake.engine.internal.source.TraceSource;

/** Builds a host's {@link KernelHistory}, by handing each kernel event to the tracker that it concerns. */
public final class KernelTracker implements KernelSink {
    /** The names of softirqs, indexed by the kernel's number. The last is for any other number. */
    private static final List<String> SOFTIRQS =
            List.of("HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU", "?");

    private final TrackedHost host;
    private final ThreadLifetimes threads;
    private final SchedulerTracker scheduler;
    private final ThreadCallTracker calls;
    private final PacketTracker packets;
    private final int timerName;
    private final int[] softirqNames;
    private final LongIntHashMap irqNames = new LongIntHashMap();

    // The time and CPU of the current event.
    private long time;
    private TrackedCpu cpu = new TrackedCpu(0);

    private KernelTracker(Set<Capability> capabilities) {
        host = new TrackedHost(capabilities);
        threads = host.threads;
        scheduler = new SchedulerTracker(host);
        calls = new ThreadCallTracker(host);
        packets = new PacketTracker(host, calls);
        timerName = host.names.id("timer");
        softirqNames = SOFTIRQS.stream()
                .mapToInt(name -> host.names.id("softirq " + name))
                .toArray();
    }

    public static KernelHistory read(TraceSource source, TraceSource.Pass pass, KnownHost known) throws IOException {
        KernelTracker tracker = track(source, pass, known, new int[0]);
        // A CPU with no file shows only in the events of other CPUs. Then read again, with its events marked as lost.
        IntStream busyCpus = tracker.scheduler.busyCpus();
        int[] missing = busyCpus.filter(busy -> !source.hasCpu(busy)).toArray();
        tracker = missing.length == 0 ? tracker : track(source, pass, known, missing);
        pass.counters().addAll(tracker.host.counters);
        if (tracker.calls.sawOnlyFutexes()) {
            // Up to lttng-modules 2.12, enabling one call declares them all.
            tracker.host.capabilities.remove(Capability.SYSTEM_CALLS);
        }
        return tracker.host.finish(source.tracer());
    }

    private static KernelTracker track(TraceSource source, TraceSource.Pass pass, KnownHost known, int[] missingCpus)
            throws IOException {
        KernelTracker tracker = new KernelTracker(source.capabilities());
        known.disks().forEach(tracker::diskListed);
        Counters counters = tracker.host.counters;
        for (int missing : missingCpus) {
            String problem = ": threads ran on CPU " + missing + ", but no file has its events";
            counters.raise(Counter.MISSING_STREAMS, source.folders().get(0).path() + problem);
            tracker.gap(missing, Long.MIN_VALUE + 1, Long.MAX_VALUE, UnknownReason.LOST_EVENTS);
        }
        source.readKernel(tracker, new TraceSource.Pass(pass.clock(), pass.progress(), counters));
        tracker.threads.identify(known, tracker.host.start);
        tracker.scheduler.finish();
        tracker.packets.finish();
        return tracker;
    }

    @Override
    public void gap(int gapCpu, long from, long to, UnknownReason reason) {
        scheduler.gap(host.cpu(gapCpu), from, to, reason);
    }

    @Override
    public void began(int lateCpu, long since) {
        scheduler.cameOnline(host.cpu(lateCpu), since);
    }

    @Override
    public boolean advance(long newTime, int newCpu) {
        scheduler.noteEvent(newTime);
        time = newTime;
        cpu = host.cpu(newCpu);
        cpu.lastEvent = newTime;
        return time >= cpu.completeFrom;
    }

    @Override
    public void switched(int previousTid, String previousName, SwitchState state, int nextTid, String nextName) {
        if (previousTid != 0) {
            threads.get(previousTid).name = previousName;
        }
        scheduler.switched(time, cpu, previousTid, state, nextTid);
        if (cpu.current != null) {
            cpu.current.name = nextName;
        }
    }

    @Override
    public void waking(int tid, int targetCpu, boolean inWakersContext) {
        scheduler.waking(time, cpu, tid, targetCpu, inWakersContext);
        packets.woke(cpu);
    }

    @Override
    public void queued(int tid, int targetCpu) {
        scheduler.queued(time, tid, targetCpu);
    }

    @Override
    public void migrated(int tid, int destinationCpu) {
        scheduler.migrated(time, tid, destinationCpu);
    }

    @Override
    public void forked(int parentTid, int parentPid, int tid, int pid) {
        threads.fork(time, parentTid, parentPid, tid, pid);
    }

    @Override
    public void executed(int tid, int oldTid) {
        threads.exec(tid, oldTid);
    }

    @Override
    public void namespaceListed(int tid, int level, int vtid, long inode) {
        TrackedThread thread = threads.get(tid);
        if (level >= thread.namespace.level()) {
            thread.namespace = new KernelThread.Namespace(level, vtid, inode);
        }
    }

    @Override
    public void threadListed(int tid, int pid, String name) {
        host.hasStateDump = true;
        threads.setPid(threads.get(tid), pid);
        threads.get(tid).name = name;
    }

    @Override
    public void descriptorListed(ListedDescriptor descriptor) {
        TrackedProcess process = threads.process(descriptor.pid());
        if (process != null) {
            process.descriptors.list(descriptor);
        }
    }

    @Override
    public void diskListed(int device, String name) {
        host.blockRequests.name(device, name);
    }

    @Override
    public void irqEntered(int irq, String name) {
        // Several devices can share one line, so the name is part of the key.
        long key = (long) irq << Integer.SIZE | Integer.toUnsignedLong(name.hashCode());
        if (!irqNames.containsKey(key)) {
            irqNames.put(key, host.names.id("irq " + irq + " " + name));
        }
        cpu.enterInterrupt(time, Interrupt.IRQ, irqNames.get(key), Activity.UNKNOWN);
    }

    @Override
    public void softirqEntered(int vector) {
        int known = Math.min(vector, SOFTIRQS.size() - 1);
        Activity meaning =
                switch (SOFTIRQS.get(known)) {
                    case "TIMER", "HRTIMER" -> Activity.WOKEN_BY_TIMER;
                    case "NET_TX", "NET_RX" -> Activity.WOKEN_BY_PACKET;
                    case "BLOCK", "IRQ_POLL" -> Activity.WOKEN_BY_DISK;
                    default -> Activity.UNKNOWN;
                };
        cpu.enterInterrupt(time, Interrupt.SOFTIRQ, softirqNames[known], meaning);
    }

    @Override
    public void vectorEntered(String name, boolean isTimer) {
        Activity meaning = isTimer ? Activity.WOKEN_BY_TIMER : Activity.UNKNOWN;
        cpu.enterInterrupt(time, Interrupt.VECTOR, host.names.id(name), meaning);
    }

    @Override
    public void timerEntered(long callback) {
        cpu.enterInterrupt(time, Interrupt.HRTIMER, timerName, Activity.WOKEN_BY_TIMER);
        cpu.timerCallbackAddress = callback;
        cpu.top().timerCallback = host.evidence.timers().number(callback);
    }

    @Override
    public void timerLeft(long timerAddress) {
        TrackedCpu.Frame left = cpu.leaveInterrupt(time, Interrupt.HRTIMER);
        if (left != null) {
            host.evidence.timers().fired(left.entered, cpu.index, timerAddress, cpu.timerCallbackAddress, left.woke);
        }
    }

    @Override
    public void interruptLeft(Interrupt kind) {
        cpu.leaveInterrupt(time, kind);
    }

    @Override
    public void blockIssued(int device, long sector, int sectors) {
        TrackedThread issuer = cpu.actingThread();
        host.blockRequests.issue(time, device, sector, sectors, issuer == null ? -1 : issuer.index);
    }

    @Override
    public void blockCompleted(int device, long sector, int sectors) {
        cpu.top().packet = -1;
        cpu.top().blockRequest = host.blockRequests.complete(time, device, sector, sectors);
    }

    @Override
    public void packetSent(PacketHeader header) {
        packets.sent(time, cpu, header);
    }

    @Override
    public void packetReceived(PacketHeader header) {
        packets.received(time, cpu, header);
    }

    @Override
    public void stallBegan(MemoryStall kind) {
        if (cpu.current != null) {
            cpu.current.stalls().begin(time, kind);
        }
    }

    @Override
    public void stallEnded(MemoryStall kind) {
        if (cpu.current != null) {
            cpu.current.stalls().end(time, kind);
        }
    }

    @Override
    public void syscallEntered(SyscallEvent event) {
        if (cpu.current != null) {
            calls.entered(cpu.current, event);
        }
    }

    @Override
    public void syscallLeft(SyscallEvent event) {
        if (cpu.current != null) {
            if (event.signature.forks) {
                ThreadLifetimes.cloned(cpu.current, event.result);
            }
            calls.left(cpu.current, event);
        }
    }
}
