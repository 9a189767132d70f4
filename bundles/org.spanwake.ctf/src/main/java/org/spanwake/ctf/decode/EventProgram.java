package org.spanwake.ctf.decode;

import org.jspecify.annotations.Nullable;

/**
 * All that decodes one event class.
 *
 * @param entry what its records are marked with, or -1 for an event that is only skipped
 */
public record EventProgram(Program program, @Nullable PackedProgram packed, int entry, int slots) {}
