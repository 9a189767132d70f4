package org.spanwake.engine.internal.path;

import org.spanwake.engine.internal.model.stacks.Awaited;
import org.spanwake.engine.internal.model.stacks.CodeFrame;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.store.Row;

/**
 * Where in the application a wait was, as findings word it. Each part is empty if it is not known.
 *
 * @param frame the frame that waited, with its line
 * @param holderFrame the method that the holder, or the thread that was waited for, was in
 * @param pause the collector and cause of a pause
 */
public record Site(String frame, Awaited awaited, String holderFrame, String pause) {
    static final Site NONE = new Site("", Awaited.NOTHING, "", "");

    static Site of(PathCode code, Stacks stacks) {
        CodeFrame holder = stacks.applicationFrame(code.holderStack());
        return new Site(
                stacks.frameLabel(code.stack()), code.awaited(), holder == null ? "" : holder.name(), code.pause());
    }

    void save(Row row) {
        row.put("frame", frame).put("kind", awaited.kind()).put("class", awaited.lockClass());
        row.put("holder", holderFrame).put("pause", pause);
    }

    static Site load(Row row) {
        return new Site(
                row.text("frame"),
                new Awaited(row.text("kind"), row.text("class")),
                row.text("holder"),
                row.text("pause"));
    }
}
