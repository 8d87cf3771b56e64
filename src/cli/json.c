#include "cli/json.h"

#include <math.h>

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
