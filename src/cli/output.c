#include "cli/output.h"

#include <stdarg.h>

int output_failure_status = EXIT_FAILURE;

char *output_safe(const char *text)
{
    return escape_text(text, " %,\"'*?[");
}

__attribute__((format(printf, 2, 0))) static void print_line(FILE *out, const char *format, va_list arguments)
{
    AUTO_FREE char *line = NULL;

    if (vasprintf(&line, format, arguments) < 0)
        abort();

    AUTO_FREE char *safe = output_safe(line);
    size_t length = strlen(safe);
    while (length > 0 && safe[length - 1] == ' ')
        length--;
    fprintf(out, "%.*s\n", (int)length, safe);
}

void output_line(FILE *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_line(out, format, arguments);
    va_end(arguments);
}

void output_fail(const char *format, ...)
{
    va_list arguments;

    fflush(stdout);
    fputs("pcp papi: ", stderr);
    va_start(arguments, format);
    print_line(stderr, format, arguments);
    va_end(arguments);
    exit(output_failure_status);
}

/* libpcp ignores SIGPIPE. */
void output_flush(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    if (errno == EPIPE)
        exit(EXIT_SUCCESS);
    output_fail("the output cannot be written (%s)", strerror(errno));
}

void output_markup(const char *text, size_t length, FILE *out)
{
    for (size_t i = 0; i < length && text[i]; i++) {
        if (strchr("<>&\"'", text[i]))
            fprintf(out, "&#%d;", text[i]);
        else
            fputc(text[i], out);
    }
}
