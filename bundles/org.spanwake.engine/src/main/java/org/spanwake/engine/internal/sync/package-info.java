/**
 * Reads sync events into spans, finds each span's thread, and says which span a thread works for at any time. One class
 * for each dialect. Depends on the recording and on the kernel's history.
 */
@NullMarked
package org.spanwake.engine.internal.sync;

import org.jspecify.annotations.NullMarked;
