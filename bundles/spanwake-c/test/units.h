/* Functions in other translation units, which must share the ring of test.c. */
#include "spanwake.h"

#ifdef __cplusplus
extern "C" {
#endif

void annotate_in_strict_c(const spanwake_span *span, const char *text);
void run_child_in_cpp(const spanwake_span *parent);

#ifdef __cplusplus
}
#endif
