package org.spanwake.ctf.model;

/** The top-level structures of a packet and of an event, in the order in which they are stored. */
public enum Scope {
    PACKET_HEADER,
    PACKET_CONTEXT,
    EVENT_HEADER,
    COMMON_CONTEXT,
    SPECIFIC_CONTEXT,
    PAYLOAD
}
