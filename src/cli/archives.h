/* Finds the archives that -a names, and sorts them by host. */
#pragma once

#include "cli/history.h"

/*
 * The list has archives and folders, between commas. It appends a struct history for each host, and for each
 * folder of a node that has no archive that can be read, in the order of their names. They last as long as
 * the program. It exits if no archive can be read.
 */
void archives_find(const char *list, struct vec *histories);
