package org.spanwake.ctf.model;

import java.util.List;

/** What the streams of one channel share. */
public record StreamClass(
        long id, FieldClass.Struct packetContext, FieldClass.Struct eventHeader, List<EventClass> events) {}
