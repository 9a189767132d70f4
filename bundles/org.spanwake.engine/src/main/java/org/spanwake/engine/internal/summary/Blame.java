package org.spanwake.engine.internal.summary;

import java.io.Serializable;

/** A kind of delay and its culprit. */
public record Blame(Delay delay, String culprit) implements Serializable {}
