/** The job that analyses a fleet's recordings on Apache Spark. It gets its results from the engine's pipeline. */
@NullMarked
package org.spanwake.spark;

import org.jspecify.annotations.NullMarked;
