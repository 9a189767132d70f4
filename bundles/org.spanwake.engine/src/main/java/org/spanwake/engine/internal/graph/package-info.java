/**
 * The merged graph: each thread's states and wait links, stored once however many requests' paths cross them. Depends
 * on the hosts, their kernel histories, spans and CPU limits.
 */
@NullMarked
package org.spanwake.engine.internal.graph;

import org.jspecify.annotations.NullMarked;
