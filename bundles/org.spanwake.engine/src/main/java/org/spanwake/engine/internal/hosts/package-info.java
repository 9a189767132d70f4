/** What joins hosts: the packets between them, and their clocks. Depends on the kernel's history and on spans. */
@NullMarked
package org.spanwake.engine.internal.hosts;

import org.jspecify.annotations.NullMarked;
