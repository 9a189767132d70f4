package org.spanwake.ctf.decode;

import org.jspecify.annotations.Nullable;

/**
 * The compiled programs that decode one event class.
 *
 * @param packed a faster equivalent of {@code program}, or null if the event's layout does not allow one
 * @param entry the number of the class's entry in the selection, or -1 for an event that is only skipped
 * @param slots how many fields are selected
 */
public record EventProgram(Program program, @Nullable PackedProgram packed, int entry, int slots) {}
