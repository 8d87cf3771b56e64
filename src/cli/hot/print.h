/* The formats of a profile. */
#pragma once

#include "cli/hot/profile.h"

/* The first line of the table, and the picture's title. The caller frees it. */
char *print_profile_title(const struct profile *profile);
void print_profile_text(const struct profile *profile, size_t rows, FILE *out);
void print_profile_json(const struct profile *profile, size_t rows, FILE *out);
void print_profile_folded(const struct profile *profile, FILE *out);
void print_profile_svg(const struct profile *profile, FILE *out);
