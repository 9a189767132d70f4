package org.spanwake.ctf.metadata;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.spanwake.ctf.model.Clock;
import org.spanwake.ctf.model.MetadataException;

/** Finds the clock that times a trace's events, among all that its metadata declares. */
final class DeclaredClocks {
    private final Map<String, Clock> byName = new LinkedHashMap<>();

    void declare(String name, Clock clock) {
        byName.put(name, clock);
    }

    /** The one clock that the streams refer to. A trace with a single clock need not refer to it. */
    Clock inUse(Collection<String> referredTo) {
        if (byName.size() <= 1) {
            return byName.values().stream().findFirst().orElse(Clock.DEFAULT);
        }
        Set<String> names = new TreeSet<>(referredTo.isEmpty() ? byName.keySet() : referredTo);
        if (names.size() > 1) {
            throw new MetadataException(
                    "its streams are timed by several clocks " + names + ", which LTTng never does",
                    MetadataException.UNSUPPORTED);
        }
        String name = names.iterator().next();
        Clock clock = byName.get(name);
        if (clock == null) {
            throw new MetadataException("the clock '" + name + "' is not declared");
        }
        return clock;
    }
}
