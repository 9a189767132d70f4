/** What the kernel did on one host: the states of its threads, and its futex calls, packets and disk requests. */
@NullMarked
package org.spanwake.engine.internal.model.kernel;

import org.jspecify.annotations.NullMarked;
