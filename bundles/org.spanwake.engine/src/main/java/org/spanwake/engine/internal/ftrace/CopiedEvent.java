package org.spanwake.engine.internal.ftrace;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.StreamWriter;
import org.spanwake.engine.internal.ftrace.EventFormat.Field;
import org.spanwake.engine.internal.ftrace.FtraceConverter.Declarer;

/** Copies the numbers and texts of an event, under LTTng's names and with LTTng's values. Arrays are left out. */
final class CopiedEvent {
    private static final int NAME_BYTES = 16;
    private static final long CLONE_THREAD = 0x10000;

    /** LTTng's priorities leave out the real-time range, so that a normal thread has 20. */
    private static final int PRIORITY_SHIFT = 100;

    /** The letters of a block request's {@code rwbs}, at the positions of LTTng's bits. */
    private static final String REQUEST_BITS = "WDRABSME";

    private static final int FLUSH = 256;
    private static final int FORCE_UNIT_ACCESS = 512;
    private static final int PREFLUSH = 1024;

    private enum Kind {
        NUMBER,
        PRIORITY,
        THREAD_NAME,
        STRING,
        REQUEST_FLAGS
    }

    private final Field[] fields;
    private final Kind[] kinds;
    private final String declaration;

    private CopiedEvent(EventFormat format) {
        fields = format.fields().stream()
                .filter(field ->
                        (field.isNumber() || field.isText()) && !field.name().startsWith("__probe"))
                .toArray(Field[]::new);
        kinds = new Kind[fields.length];
        boolean scheduler = format.system().equals("sched");
        List<String> declared = new ArrayList<>();
        for (int i = 0; i < fields.length; i++) {
            Field field = fields[i];
            kinds[i] = kindOf(field, scheduler);
            String name = " _" + (scheduler ? field.name().replaceFirst("(^|_)pid$", "$1tid") : field.name());
            declared.add(
                    switch (kinds[i]) {
                        case THREAD_NAME -> "text" + name + "[" + NAME_BYTES + "];";
                        case STRING -> "string" + name + ";";
                        case REQUEST_FLAGS -> "u32" + name + ";";
                        case NUMBER, PRIORITY -> typeOf(field) + name + ";";
                    });
        }
        declaration = String.join(" ", declared);
    }

    private static Kind kindOf(Field field, boolean scheduler) {
        if (field.isNumber()) {
            return scheduler && field.name().endsWith("prio") ? Kind.PRIORITY : Kind.NUMBER;
        }
        return field.name().equals("rwbs")
                ? Kind.REQUEST_FLAGS
                : field.name().endsWith("comm") ? Kind.THREAD_NAME : Kind.STRING;
    }

    private static String typeOf(Field field) {
        boolean address = field.type().endsWith("*") && field.size() == Long.BYTES;
        return (address ? "x" : field.signed() ? "s" : "u") + field.size() * Byte.SIZE;
    }

    static Translation of(EventFormat format, Declarer trace) {
        if (format.system().equals("ftrace")) {
            // Function calls, stacks and markers, which have no counterpart.
            return Translation.NONE;
        }
        CopiedEvent copy = new CopiedEvent(format);
        String name = nameOf(format);
        if (name.equals("sched_process_fork")) {
            return copy.fork(format.field("child_pid"), trace);
        } else if (name.startsWith("irq_softirq")) {
            // They are enabled together with device interrupts, of which a short recording may have none.
            trace.declare("irq_handler_entry", "s32 _irq; string _name;");
            trace.declare("irq_handler_exit", "s32 _irq; s32 _ret;");
        }
        int id = trace.declare(name, copy.declaration);
        if (name.equals("task_newtask")) {
            Field tid = format.field("pid");
            Field flags = format.field("clone_flags");
            return (event, cpu) -> {
                cpu.newTid = (int) event.integer(tid);
                cpu.newTidIsThread = (event.integer(flags) & CLONE_THREAD) != 0;
                copy.write(event, cpu.begin(id));
            };
        }
        return (event, cpu) -> copy.write(event, cpu.begin(id));
    }

    private static String nameOf(EventFormat format) {
        String name = format.name();
        if (format.system().equals("irq_vectors")) {
            return "x86_irq_vectors_" + name;
        }
        // The last three would be taken for LTTng's own events.
        return name.matches("(softirq|hrtimer|(compat_)?sys(call)?|exit|lttng)_.*")
                ? format.system().replaceAll("\\W", "_") + "_" + name
                : name;
    }

    /**
     * A fork does not say whether it made a thread or a process, but {@code task_newtask} just before it does. The pid
     * of a thread's process is in neither, so the trace says only that it is the parent's.
     */
    private Translation fork(@Nullable Field child, Declarer trace) {
        int ofProcess = trace.declare("sched_process_fork", declaration + " s32 _child_pid;");
        int ofOther = trace.declare("sched_process_fork", declaration + " u8 _same_process;");
        return (event, cpu) -> {
            boolean announced = cpu.newTid == event.integer(child);
            if (announced && !cpu.newTidIsThread) {
                write(event, cpu.begin(ofProcess)).int32(cpu.newTid);
            } else {
                write(event, cpu.begin(ofOther)).integer(announced ? 1 : 0, 1);
            }
        };
    }

    private StreamWriter write(PageReader event, StreamWriter out) {
        for (int i = 0; i < fields.length; i++) {
            Field field = fields[i];
            switch (kinds[i]) {
                case NUMBER -> out.integer(event.integer(field), field.size());
                case PRIORITY -> out.integer(event.integer(field) - PRIORITY_SHIFT, field.size());
                case THREAD_NAME -> out.text(event.data(), event.offset(field), event.length(field), NAME_BYTES);
                case STRING -> event.copyString(field, out);
                case REQUEST_FLAGS -> out.int32(requestFlags(event.data(), event.offset(field), event.length(field)));
            }
        }
        return out;
    }

    /** The kernel writes F three ways: before the operation for a flush first, as the operation, and after it. */
    private static int requestFlags(byte[] letters, int offset, int length) {
        int flags = 0;
        int operation = length > 1 && letters[offset] == 'F' && "WDRFN".indexOf(letters[offset + 1]) >= 0 ? 1 : 0;
        for (int i = 0; i < length && letters[offset + i] != 0; i++) {
            int bit = REQUEST_BITS.indexOf(letters[offset + i]);
            if (letters[offset + i] == 'F') {
                flags |= i < operation ? PREFLUSH : i == operation ? FLUSH : FORCE_UNIT_ACCESS;
            } else if (bit >= 0) {
                flags |= 1 << bit;
            }
        }
        return flags;
    }
}
