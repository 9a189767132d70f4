package org.spanwake.ctf;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What makes several written folders one trace, as the snapshots of an LTTng session are: its uuid, its classes of
 * events, and the numbering of each stream's packets. Each {@link CtfWriter} must be closed before the next is made.
 */
public final class TraceSeries {
    final UUID uuid = UUID.randomUUID();

    /** The id of each class of events, by its name and fields. */
    final Map<List<String>, Integer> events = new LinkedHashMap<>();

    /** The latest writer of each stream, by its file's name. */
    final Map<String, StreamWriter> streams = new HashMap<>();
}
