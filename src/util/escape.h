/*
 * Paths and commands as instance names. PCP ends an instance's name at a space, lists end at a comma, and the
 * bytes are anyone's choice, so such bytes become %XX. A backslash stays, since systemd's names are full of
 * it.
 */
#pragma once

/* The caller frees the results. Bytes in `spared` are left as they are. */
char *escape_text(const char *text, const char *spared);
/* A % that starts no escape stays, and so does %00. */
char *escape_undo(const char *escaped);
