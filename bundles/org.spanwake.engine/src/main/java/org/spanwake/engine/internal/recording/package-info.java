/** Finds traces in folders and archives, and groups them by host. Depends on the CTF reader. */
@NullMarked
package org.spanwake.engine.internal.recording;

import org.jspecify.annotations.NullMarked;
