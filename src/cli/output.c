#include "cli/output.h"

#include <math.h>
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

static void print_string(FILE *out, const char *text)
{
    AUTO_FREE char *safe = output_safe(text);

    fputc('"', out);
    for (const char *at = safe; *at; at++)
        fprintf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    fputc('"', out);
}

static void begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        fputs(", ", json->out);
    json->needs_comma = true;
    if (key) {
        print_string(json->out, key);
        fputs(": ", json->out);
    }
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    fputc(bracket, json->out);
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0)
        fputc('\n', json->out);
}

void json_text(struct json *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        print_string(json->out, text);
    else
        fputs("null", json->out);
}

void json_texts(struct json *json, const char *key, const struct vec *texts)
{
    json_open(json, key, '[');
    vec_for_each (const char, text, texts)
        json_text(json, NULL, text);
    json_close(json, ']');
}

void json_number(struct json *json, const char *key, long double number)
{
    begin_value(json, key);
    if (isfinite(number))
        fprintf(json->out, number == floorl(number) ? "%.0Lf" : "%.15Lg", number);
    else
        fputs("null", json->out);
}

void json_flag(struct json *json, const char *key, bool flag)
{
    begin_value(json, key);
    fputs(flag ? "true" : "false", json->out);
}
