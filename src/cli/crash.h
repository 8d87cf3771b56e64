/* libpcp trusts an archive's records, and garbage in one can crash it. Among thousands, people need its name.
 */
#pragma once

/* Until it is called with NULL, a crash ends the program with a sentence on that archive. */
void crash_blame(const char *path);
