package org.spanwake.ctf.model;

/** What an integer in a packet header, packet context or event header means to the reader. */
public enum Role {
    NONE,
    MAGIC,
    STREAM_CLASS,
    STREAM_INSTANCE,
    PACKET_BITS,
    CONTENT_BITS,
    CLOCK,
    PACKET_END_CLOCK,
    DISCARDED,
    SEQUENCE_NUMBER,
    EVENT_CLASS
}
