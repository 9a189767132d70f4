/** The views. They only draw what the core bundle computes. */
@NullMarked
package org.spanwake.ui.views;

import org.jspecify.annotations.NullMarked;
