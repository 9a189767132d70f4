package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.engine.internal.recording.Need;

/** Reads system calls into their threads' timelines, and keeps the descriptor tables that give them their files. */
final class CallEvents {
    private static final Field RESULT = Field.integer("ret").optional();
    private static final Field[] ARGUMENTS = Stream.of(
                    Field.integer("fd"),
                    Field.integer("oldfd"),
                    Field.integer("fildes"),
                    Field.text("filename"),
                    Field.text("pathname"))
            .map(Field::optional)
            .toArray(Field[]::new);

    private final KernelHistory history;
    /** By the number of a call's name. */
    private CallEffect[] effects = {};

    CallEvents(KernelHistory history) {
        this.history = history;
    }

    void bind(EventBinder events) throws CtfException {
        boolean exits = false;
        for (String name : events.names()) {
            if (CallEffect.left(name) != null) {
                events.on(name, this::left, RESULT);
                exits = true;
            }
        }
        for (String name : exits ? events.names() : Set.<String>of()) {
            String call = CallEffect.entered(name);
            if (call == null) {
                continue;
            }
            CallEffect effect = CallEffect.of(call);
            int id = effect == CallEffect.FUTEX ? history.futexName : history.names.id(call);
            effects = id < effects.length ? effects : Arrays.copyOf(effects, 2 * id + 1);
            effects[id] = effect;
            if (effect == CallEffect.FUTEX) {
                events.on(
                        name,
                        this::futexEntered,
                        Field.integer("uaddr"),
                        Field.integer("op"),
                        Field.integer("val"),
                        Field.integer("utime").optional());
            } else {
                events.on(name, (event, cpu) -> entered(event, cpu, id), ARGUMENTS);
            }
        }
    }

    private void entered(Event event, Cpu cpu, int name) {
        KernelThread thread = cpu.current;
        if (thread == null) {
            return;
        }
        thread.descriptor = (int) event.integer(0, event.integer(1, event.integer(2, -1)));
        int file = -1;
        if (event.has(3) || event.has(4)) {
            file = history.names.id(event.text(event.has(3) ? 3 : 4));
        } else if (thread.descriptor >= 0) {
            file = thread.process().files.getOrDefault(thread.descriptor, -1);
        }
        thread.calls.put(event.time(), name, file);
    }

    private void futexEntered(Event event, Cpu cpu) {
        KernelThread thread = cpu.current;
        if (thread != null) {
            int call = history.futexCalls()
                    .add(
                            event.time(),
                            thread.index,
                            event.integer(0),
                            (int) event.integer(1),
                            (int) event.integer(2),
                            event.integer(3, 0) != 0);
            thread.calls.put(event.time(), history.futexName, call);
        }
    }

    private void left(Event event, Cpu cpu) {
        KernelThread thread = cpu.current;
        if (thread == null) {
            return;
        }
        int open = thread.calls.last();
        int argument = thread.calls.second(open);
        int result = (int) event.integer(0, -1);
        int call = thread.calls.first(open);
        CallEffect effect = call < 0 ? CallEffect.NONE : effects[call];
        if (effect == CallEffect.FUTEX) {
            history.futexCalls().returned(argument, result);
        } else if (effect == CallEffect.CLOSES) {
            rebind(thread, thread.descriptor, -1);
        } else if (effect == CallEffect.READS) {
            if (result > 0 && argument < 0 && thread.descriptor >= 0 && history.has(Need.PACKETS)) {
                history.socketReads().add(event.time(), thread.index, socket(thread), result);
            }
        } else if (effect.returnsDescriptor() && result >= 0) {
            rebind(thread, result, effect == CallEffect.OPENS || effect == CallEffect.DUPLICATES ? argument : -1);
        }
        thread.descriptor = -1;
        // Back in user space, the thread is no longer on its way to sleep.
        thread.wokenEarly = false;
        thread.calls.put(event.time(), KernelThread.NO_CALL, -1);
    }

    private static void rebind(KernelThread thread, int descriptor, int file) {
        KernelProcess process = thread.process();
        process.sockets.remove(descriptor);
        process.files.put(descriptor, file);
    }

    /** The socket of the call that a thread is in. */
    static Socket socket(KernelThread thread) {
        IntObjectHashMap<Socket> sockets = thread.process().sockets;
        if (!sockets.containsKey(thread.descriptor)) {
            sockets.put(thread.descriptor, new Socket());
        }
        return sockets.get(thread.descriptor);
    }
}
