/* pmdapapi --check */
#pragma once

/* Tries the config on this machine and prints the outcome. Returns the exit status. */
int check_config(unsigned int domain, const char *config_path);
