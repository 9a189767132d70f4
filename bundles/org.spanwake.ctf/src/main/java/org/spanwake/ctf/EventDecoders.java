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

/** The decoders of one stream class for one selection, each compiled when its event is first met. */
final class EventDecoders {
    private static final int DIRECT_IDS = 1 << 16;

    private final StreamLayout layout;
    private final Selection selection;
    private final Map<Long, EventClass> classes = new HashMap<>();
    private final Map<Long, EventProgram> compiled = new HashMap<>();
    private final @Nullable EventProgram[] direct;

    EventDecoders(StreamClass stream, StreamLayout layout, Selection selection) {
        this.layout = layout;
        this.selection = selection;
        long highest = 0;
        for (EventClass type : stream.events()) {
            classes.put(type.id(), type);
            highest = Math.max(highest, type.id());
        }
        direct = new EventProgram[(int) Math.min(highest, DIRECT_IDS) + 1];
    }

    @Nullable
    PackedEventLoop sprint(FieldInterpreter machine, Clock clock) {
        return PackedEventLoop.of(machine, layout, direct, clock);
    }

    StreamLayout layout() {
        return layout;
    }

    EventProgram get(long id) {
        if (id < 0 || id >= direct.length) {
            return compiled(id);
        }
        EventProgram decoder = direct[(int) id];
        if (decoder == null) {
            // Threads may race here: a decoder does not change.
            decoder = compiled(id);
            direct[(int) id] = decoder;
        }
        return decoder;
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
