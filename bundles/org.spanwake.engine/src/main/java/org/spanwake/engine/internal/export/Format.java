package org.spanwake.engine.internal.export;

/** The formats that every result can be written in. */
public enum Format {
    TEXT,
    CSV,
    JSON
}
