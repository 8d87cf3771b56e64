/* What the totals of a command or job say: IPC, top-down, miss rates, FLOPS, and what bounds it. */
#pragma once

#include "cli/totals.h"

void answers_print(const struct totals *totals, FILE *out);
void answers_print_json(const struct totals *totals, struct json *json);
