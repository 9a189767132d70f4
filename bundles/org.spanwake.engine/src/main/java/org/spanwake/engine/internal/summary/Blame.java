package org.spanwake.engine.internal.summary;

/** A kind of delay and its culprit. */
public record Blame(Delay delay, String culprit) {}
