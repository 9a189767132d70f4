package org.spanwake.engine.internal.output;

/** The formats that every result can be written in. */
public enum Format {
    TEXT,
    CSV,
    JSON
}
