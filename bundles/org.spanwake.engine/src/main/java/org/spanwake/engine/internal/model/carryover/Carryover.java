package org.spanwake.engine.internal.model.carryover;

import java.util.HashMap;
import java.util.Map;
import org.spanwake.engine.internal.model.TraceFolder;

/**
 * What earlier windows of a recording showed, and a later one may be too short to show again. Each analysis that is
 * given it uses it and adds to it, one at a time and in order of time. Its size is bounded.
 */
public final class Carryover {
    private final Map<String, KnownHost> hosts = new HashMap<>();
    private final OpenSpans openSpans = new OpenSpans();

    /** What is known of the host that recorded a folder, since it last booted. */
    public KnownHost host(TraceFolder folder) {
        // A trace that names no clock cannot be told from another host's.
        return folder.clock().isEmpty()
                ? new KnownHost()
                : hosts.computeIfAbsent(folder.clock(), boot -> new KnownHost());
    }

    public OpenSpans openSpans() {
        return openSpans;
    }
}
