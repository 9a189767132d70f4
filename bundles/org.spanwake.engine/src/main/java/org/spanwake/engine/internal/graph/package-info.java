/** The merged graph: each thread's states and waits, stored once however many paths cross them. */
@NullMarked
package org.spanwake.engine.internal.graph;

import org.jspecify.annotations.NullMarked;
