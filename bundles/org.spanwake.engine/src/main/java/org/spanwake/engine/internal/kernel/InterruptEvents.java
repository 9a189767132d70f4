package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;

/** Reads the events that bracket interrupts, under the names of every tracer version. */
final class InterruptEvents {
    private static final List<String> SOFTIRQS =
            List.of("HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU", "?");
    private static final Pattern VECTOR = Pattern.compile("x86_irq_vectors_(\\w+)_entry");

    private final KernelHistory history;
    private final Scheduler scheduler;
    private final int[] softirqNames;
    private final IntIntHashMap irqNames = new IntIntHashMap();

    InterruptEvents(KernelHistory history, Scheduler scheduler) {
        this.history = history;
        this.scheduler = scheduler;
        softirqNames = SOFTIRQS.stream()
                .mapToInt(name -> history.names.id("softirq " + name))
                .toArray();
    }

    void bind(EventBinder events) throws CtfException {
        bracket(events, "irq_handler", Cpu.Context.IRQ, this::irq, Field.integer("irq"), Field.text("name"));
        for (String name : List.of("irq_softirq", "softirq")) {
            bracket(events, name, Cpu.Context.SOFTIRQ, this::softirq, Field.integer("vec"));
        }
        int timerName = history.names.id("timer");
        for (String name : List.of("timer_hrtimer_expire", "hrtimer_expire")) {
            if (events.names().contains(name + "_exit")) {
                EventBinder.Handler entry = (event, cpu) -> {
                    scheduler.interruptEntered(
                            event.time(), cpu, Cpu.Context.HRTIMER, timerName, Activity.WOKEN_BY_TIMER);
                    cpu.timerFunction = event.integer(0, 0);
                    cpu.top().timerCallback = history.timers().number(cpu.timerFunction);
                };
                events.on(name + "_entry", entry, Field.integer("function").optional());
                events.on(name + "_exit", this::timerLeft, Field.integer("hrtimer"));
            }
        }
        for (String name : events.names()) {
            Matcher vector = VECTOR.matcher(name);
            if (name.startsWith("x86") && vector.matches()) {
                int id = history.names.id(vector.group(1));
                Activity meaning = vector.group(1).equals("local_timer") ? Activity.WOKEN_BY_TIMER : Activity.UNKNOWN;
                bracket(
                        events,
                        "x86_irq_vectors_" + vector.group(1),
                        Cpu.Context.VECTOR,
                        (event, cpu) -> scheduler.interruptEntered(event.time(), cpu, Cpu.Context.VECTOR, id, meaning));
            }
        }
    }

    /** An entry whose exit is not recorded would leave the CPU in the interrupt, so both or neither are read. */
    private void bracket(
            EventBinder events, String name, Cpu.Context context, EventBinder.Handler entry, Field... fields)
            throws CtfException {
        if (events.names().contains(name + "_exit")) {
            events.on(name + "_entry", entry, fields);
            events.on(name + "_exit", (event, cpu) -> scheduler.interruptLeft(event.time(), cpu, context));
        }
    }

    private void irq(Event event, Cpu cpu) {
        int irq = (int) event.integer(0);
        int key = 31 * irq + event.text(1).hashCode();
        if (!irqNames.containsKey(key)) {
            irqNames.put(key, history.names.id("irq " + irq + " " + event.text(1)));
        }
        scheduler.interruptEntered(event.time(), cpu, Cpu.Context.IRQ, irqNames.get(key), Activity.UNKNOWN);
    }

    private void softirq(Event event, Cpu cpu) {
        int vector = (int) Math.min(event.integer(0) & 0xFF, SOFTIRQS.size() - 1);
        Activity meaning =
                switch (SOFTIRQS.get(vector)) {
                    case "TIMER", "HRTIMER" -> Activity.WOKEN_BY_TIMER;
                    case "NET_TX", "NET_RX" -> Activity.WOKEN_BY_PACKET;
                    case "BLOCK", "IRQ_POLL" -> Activity.WOKEN_BY_DISK;
                    default -> Activity.UNKNOWN;
                };
        scheduler.interruptEntered(event.time(), cpu, Cpu.Context.SOFTIRQ, softirqNames[vector], meaning);
    }

    private void timerLeft(Event event, Cpu cpu) {
        Cpu.Frame left = scheduler.interruptLeft(event.time(), cpu, Cpu.Context.HRTIMER);
        if (left != null) {
            history.timers().fired(left.entered, event.integer(0), cpu.timerFunction, left.woke);
        }
    }
}
