/** Turns packets into connections, and those into requests and responses. */
@NullMarked
package org.spanwake.engine.internal.infer.network;

import org.jspecify.annotations.NullMarked;
