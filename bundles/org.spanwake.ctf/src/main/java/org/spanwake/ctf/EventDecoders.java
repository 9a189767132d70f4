package org.spanwake.ctf;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.decode.DecodeException;
import org.spanwake.ctf.decode.Program;
import org.spanwake.ctf.decode.StreamLayout;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.StreamClass;

/** The decoders of one stream class for one selection, each compiled when its event is first met. */
final class EventDecoders {
    private static final int DIRECT_IDS = 1 << 16;

    /** The entry is null for an event that is only skipped. */
    record Decoder(Program program, Selection.@Nullable Entry entry) {}

    private final StreamLayout layout;
    private final Selection selection;
    private final Map<Long, EventClass> classes = new HashMap<>();
    private final Map<Long, Decoder> compiled = new HashMap<>();
    private final @Nullable Decoder[] direct;

    EventDecoders(StreamClass stream, StreamLayout layout, Selection selection) {
        this.layout = layout;
        this.selection = selection;
        long highest = 0;
        for (EventClass type : stream.events()) {
            classes.put(type.id(), type);
            highest = Math.max(highest, type.id());
        }
        direct = new Decoder[(int) Math.min(highest, DIRECT_IDS) + 1];
    }

    StreamLayout layout() {
        return layout;
    }

    Decoder get(long id) {
        if (id < 0 || id >= direct.length) {
            return compiled(id);
        }
        Decoder decoder = direct[(int) id];
        if (decoder == null) {
            // Threads may race here: a decoder does not change.
            decoder = compiled(id);
            direct[(int) id] = decoder;
        }
        return decoder;
    }

    private synchronized Decoder compiled(long id) {
        return compiled.computeIfAbsent(id, this::compile);
    }

    private Decoder compile(long id) {
        EventClass type = classes.get(id);
        if (type == null) {
            throw new DecodeException("the metadata does not declare the event id " + id);
        }
        Selection.Entry entry = selection.entry(type);
        return new Decoder(layout.event(type, entry == null ? List.of() : entry.paths()), entry);
    }
}
