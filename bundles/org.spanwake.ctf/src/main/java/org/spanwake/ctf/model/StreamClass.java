package org.spanwake.ctf.model;

import java.util.List;

/** The declarations that all streams of one channel share: packet context, event header and event classes. */
public record StreamClass(
        long id, FieldClass.Struct packetContext, FieldClass.Struct eventHeader, List<EventClass> events) {}
