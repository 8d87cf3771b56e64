#include "cli/crash.h"

#include <signal.h>

#include "cli/output.h"

static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT};
static struct sigaction before[COUNT_OF(signals)];
static char sentence[1024];
static volatile sig_atomic_t is_reading;

static void on_crash(int number)
{
    if (is_reading)
        _exit(write(STDERR_FILENO, sentence, strlen(sentence)) < 0 ? 2 : EXIT_FAILURE);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &before[i], NULL);
    raise(number);
}

void crash_blame(const char *path)
{
    static char *last;

    for (size_t i = 0; i < COUNT_OF(signals) && !last && path; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_crash}, &before[i]);
    if (path && (!last || strcmp(last, path) != 0)) {
        free(last);
        last = alloc_text(path);
        snprintf(sentence, sizeof(sentence),
                 "pcp papi: the archive %s is so damaged that libpcp crashes on it; move it away\n",
                 reason_quote(path).text);
    }
    is_reading = path != NULL;
}
