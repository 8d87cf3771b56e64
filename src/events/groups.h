/* The groups that need no config. */
#pragma once

struct built_in_group {
    const char *name;
    const char *text;
};

/* It ends with a row that has no name. */
extern const struct built_in_group built_in_groups[];
