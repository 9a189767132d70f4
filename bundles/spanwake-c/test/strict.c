/* Strict C11 with a system header first, so that nothing of POSIX can be asked for any more. */
#include <stdio.h>

#include "units.h"

void annotate_in_strict_c(const spanwake_span *span, const char *text) { spanwake_annotate(span, text); }
