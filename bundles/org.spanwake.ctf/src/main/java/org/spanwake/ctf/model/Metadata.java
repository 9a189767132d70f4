package org.spanwake.ctf.model;

import java.util.List;
import java.util.Map;

/**
 * All of a trace's metadata.
 *
 * @param majorVersion 1 for CTF 1.8, 2 for CTF 2
 * @param uuid shared by the chunks and snapshots of one trace; empty if there is none
 */
public record Metadata(
        int majorVersion,
        String uuid,
        Map<String, String> environment,
        Clock clock,
        FieldClass.Struct packetHeader,
        List<StreamClass> streams) {

    public List<EventClass> events() {
        return streams.stream().flatMap(stream -> stream.events().stream()).toList();
    }

    /** An environment entry, or the empty string. */
    public String env(String key) {
        return environment.getOrDefault(key, "");
    }
}
