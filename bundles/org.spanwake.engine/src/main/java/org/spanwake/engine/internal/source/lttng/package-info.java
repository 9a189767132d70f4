/** Reads LTTng's kernel and user-space traces. This is the only package that knows CTF or LTTng's event names. */
@NullMarked
package org.spanwake.engine.internal.source.lttng;

import org.jspecify.annotations.NullMarked;
