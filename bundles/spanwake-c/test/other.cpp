#include "units.h"

void run_child_in_cpp(const spanwake_span *parent) {
    const auto child = spanwake_start("child", parent);
    spanwake_attach(&child);
    spanwake_attach(parent);
    spanwake_end(&child, SPANWAKE_ERROR);
}
