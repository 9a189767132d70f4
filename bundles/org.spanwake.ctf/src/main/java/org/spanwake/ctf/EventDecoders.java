package org.spanwake.ctf;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.decode.DecodeException;
import org.spanwake.ctf.decode.EventProgram;
import org.spanwake.ctf.decode.FieldInterpreter;
import org.spanwake.ctf.decode.PackedEventLoop;
import org.spanwake.ctf.decode.StreamLayout;
import org.spanwake.ctf.model.Clock;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.StreamClass;

/**
 * Finds the decoding program for each event id of one stream class and one selection. A program is compiled when its
 * event is first met.
 */
final class EventDecoders {
    private static final int DIRECT_IDS = 1 << 16;

    private final StreamLayout layout;
    private final Selection selection;
    private final Map<Long, EventClass> classes = new HashMap<>();
    private final Map<Long, EventProgram> compiled = new HashMap<>();

    /** The compiled programs of small ids, indexed by id, for a lookup with no lock. */
    private final @Nullable EventProgram[] programsById;

    EventDecoders(StreamClass stream, StreamLayout layout, Selection selection) {
        this.layout = layout;
        this.selection = selection;
        long highest = 0;
        for (EventClass type : stream.events()) {
            classes.put(type.id(), type);
            highest = Math.max(highest, type.id());
        }
        programsById = new EventProgram[(int) Math.min(highest, DIRECT_IDS) + 1];
    }

    /** Makes the fast decoding loop for one stream, or returns null if the stream's layout does not allow one. */
    @Nullable
    PackedEventLoop packedLoop(FieldInterpreter interpreter, Clock clock) {
        return PackedEventLoop.of(interpreter, layout, programsById, clock);
    }

    StreamLayout layout() {
        return layout;
    }

    EventProgram get(long id) {
        if (id < 0 || id >= programsById.length) {
            return compiled(id);
        }
        EventProgram program = programsById[(int) id];
        if (program == null) {
            // Threads may race to store this, which is harmless because a program is immutable.
            program = compiled(id);
            programsById[(int) id] = program;
        }
        return program;
    }

    private synchronized EventProgram compiled(long id) {
        return compiled.computeIfAbsent(id, this::compile);
    }

    private EventProgram compile(long id) {
        EventClass type = classes.get(id);
        if (type == null) {
            throw new DecodeException("the metadata does not declare the event id " + id);
        }
        Selection.Entry entry = selection.entry(type);
        return entry == null ? layout.event(type, List.of(), -1) : layout.event(type, entry.paths(), entry.number());
    }
}
