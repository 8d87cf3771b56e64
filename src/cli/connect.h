#pragma once

/* As pmNewContext() for a host, but it does not take TCP for this machine just because pmcd is busy. */
int connect_to_pmcd(const char *name);
