package org.spanwake.engine.internal.source.lttng;

import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.source.KernelSink;
import org.spanwake.engine.internal.source.KernelSink.Interrupt;

/**
 * Reads the starts and ends of interrupts and of memory stalls, under the names of every tracer version. If an end
 * event is not recorded, its start event is ignored, because the interval would never close.
 */
record InterruptEvents(EventBinder events, KernelSink sink) {
    private static final Pattern VECTOR = Pattern.compile("x86_irq_vectors_(\\w+)_entry");

    void bind() throws CtfException {
        Consumer<Event> irqEntered = e -> sink.irqEntered((int) e.integer(0), e.text(1));
        bindInterrupt(Interrupt.IRQ, "irq_handler", irqEntered, Field.integer("irq"), Field.text("name"));
        Consumer<Event> softirqEntered = e -> sink.softirqEntered((int) e.integer(0) & 0xFF);
        bindInterrupt(Interrupt.SOFTIRQ, "irq_softirq", softirqEntered, Field.integer("vec"));
        bindInterrupt(Interrupt.SOFTIRQ, "softirq", softirqEntered, Field.integer("vec"));
        Field callback = Field.integer("function").optional();
        for (String name : List.of("timer_hrtimer_expire", "hrtimer_expire")) {
            if (events.names().contains(name + "_exit")) {
                events.on(name + "_entry", e -> sink.timerEntered(e.integer(0, 0)), callback);
                events.on(name + "_exit", e -> sink.timerLeft(e.integer(0)), Field.integer("hrtimer"));
            }
        }
        for (String name : events.names()) {
            Matcher matcher = VECTOR.matcher(name);
            if (name.startsWith("x86") && matcher.matches()) {
                String vector = matcher.group(1);
                Consumer<Event> entered = e -> sink.vectorEntered(vector, vector.equals("local_timer"));
                bindInterrupt(Interrupt.VECTOR, "x86_irq_vectors_" + vector, entered);
            }
        }
        bindStall(MemoryStall.RECLAIM, "mm_vmscan_direct_reclaim_begin", "mm_vmscan_direct_reclaim_end");
        bindStall(MemoryStall.CGROUP_RECLAIM, "mm_vmscan_memcg_reclaim_begin", "mm_vmscan_memcg_reclaim_end");
        // The kernel has no event for a major fault, so the recorder probes filemap_fault and do_swap_page.
        bindStall(MemoryStall.MAJOR_FAULT, "spanwake_file_fault_entry", "spanwake_file_fault_exit");
        bindStall(MemoryStall.MAJOR_FAULT, "spanwake_swap_fault_entry", "spanwake_swap_fault_exit");
    }

    private void bindInterrupt(Interrupt kind, String name, Consumer<Event> onEntry, Field... fields)
            throws CtfException {
        if (events.names().contains(name + "_exit")) {
            events.on(name + "_entry", onEntry, fields);
            events.on(name + "_exit", e -> sink.interruptLeft(kind));
        }
    }

    private void bindStall(MemoryStall kind, String begin, String end) throws CtfException {
        if (events.names().contains(end)) {
            events.on(begin, e -> sink.stallBegan(kind));
            events.on(end, e -> sink.stallEnded(kind));
        }
    }
}
