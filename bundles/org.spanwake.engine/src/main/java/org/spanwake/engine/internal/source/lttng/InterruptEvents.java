package org.spanwake.engine.internal.source.lttng;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.source.KernelSink;

/** Reads the events around interrupts and around stalls for memory, under the names of every tracer version. */
final class InterruptEvents {
    private static final Pattern VECTOR = Pattern.compile("x86_irq_vectors_(\\w+)_entry");

    private InterruptEvents() {}

    static void bind(EventBinder events, KernelSink sink) throws CtfException {
        events.pair(
                "irq_handler_entry",
                e -> sink.irqEntered((int) e.integer(0), e.text(1)),
                "irq_handler_exit",
                e -> sink.interruptLeft(KernelSink.Interrupt.IRQ),
                Field.integer("irq"),
                Field.text("name"));
        for (String name : List.of("irq_softirq", "softirq")) {
            events.pair(
                    name + "_entry",
                    e -> sink.softirqEntered((int) e.integer(0) & 0xFF),
                    name + "_exit",
                    e -> sink.interruptLeft(KernelSink.Interrupt.SOFTIRQ),
                    Field.integer("vec"));
        }
        for (String name : List.of("timer_hrtimer_expire", "hrtimer_expire")) {
            if (events.names().contains(name + "_exit")) {
                events.on(
                        name + "_entry",
                        e -> sink.timerEntered(e.integer(0, 0)),
                        Field.integer("function").optional());
                events.on(name + "_exit", e -> sink.timerLeft(e.integer(0)), Field.integer("hrtimer"));
            }
        }
        for (String name : events.names()) {
            Matcher matcher = VECTOR.matcher(name);
            if (name.startsWith("x86") && matcher.matches()) {
                String vector = matcher.group(1);
                events.pair(
                        name,
                        e -> sink.vectorEntered(vector, vector.equals("local_timer")),
                        "x86_irq_vectors_" + vector + "_exit",
                        e -> sink.interruptLeft(KernelSink.Interrupt.VECTOR));
            }
        }
        stall(events, sink, "mm_vmscan_direct_reclaim_begin", "mm_vmscan_direct_reclaim_end", MemoryStall.RECLAIM);
        stall(events, sink, "mm_vmscan_memcg_reclaim_begin", "mm_vmscan_memcg_reclaim_end", MemoryStall.CGROUP_RECLAIM);
        // The kernel has no event for a major fault, so the recorder probes filemap_fault and do_swap_page.
        for (String probe : List.of("spanwake_file_fault", "spanwake_swap_fault")) {
            stall(events, sink, probe + "_entry", probe + "_exit", MemoryStall.MAJOR_FAULT);
        }
    }

    private static void stall(EventBinder events, KernelSink sink, String begin, String end, MemoryStall kind)
            throws CtfException {
        events.pair(begin, e -> sink.stallBegan(kind), end, e -> sink.stallEnded(kind));
    }
}
