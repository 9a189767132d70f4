/** The sums that are made of paths. Each is a {@code PathSum}, which {@code PathAggregator} feeds. */
@NullMarked
package org.spanwake.engine.internal.totals;

import org.jspecify.annotations.NullMarked;
