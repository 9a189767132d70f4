/**
 * Converts what the kernel's own tracer records into a kernel trace in LTTng's layout. The pages come from tracefs or
 * from trace-cmd's file. It depends on the CTF writer and on the model.
 */
@NullMarked
package org.spanwake.engine.internal.ftrace;

import org.jspecify.annotations.NullMarked;
