#include "config/cpu_folder.h"

#include <fnmatch.h>

#include "config/ini_file.h"
#include "config/problem.h"
#include "events/cpu_file.h"

enum {
    FILE_LIMIT = 100,
    LINE_LIMIT = 200,
    ALTERNATIVE_LIMIT = 8,
};

static const struct {
    const char *name;
    const char *text;
} built_in[] = {
#include "cpus.inc"
};

struct parser {
    struct cpu_file *cpu_file;
    struct vec *problems;
};

static void take_problem(void *context, int line, const char *sentence)
{
    const struct parser *parser = context;

    problem_report(parser->problems, parser->cpu_file->path, line, sentence);
}

static int add_words(struct vec *all, const char *key, char *value, struct reason *why)
{
    AUTO_CLEAR struct vec words = {0};

    text_split(value, &words);
    if (all->count + words.count > LINE_LIMIT)
        return reason_set(why, -EINVAL, "a file has at most %d %s", LINE_LIMIT, key);
    text_append_copies(all, &words);
    return 0;
}

static int add_line(struct vec *lines, struct cpu_file_line line, struct reason *why)
{
    vec_for_each (const struct cpu_file_line, earlier, lines)
        if (strcasecmp(earlier->name, line.name) == 0)
            return reason_set(why, -EINVAL, "%s is defined on line %d already; keep one of the two",
                              reason_quote(line.name).text, earlier->number);
    if (lines->count == LINE_LIMIT)
        return reason_set(why, -EINVAL, "a section has at most %d lines", LINE_LIMIT);
    line.name = alloc_text(line.name);
    line.text = alloc_text(line.text);
    vec_append(lines, ALLOC_COPY(line));
    return 0;
}

static int add_event(struct cpu_file *cpu_file, struct cpu_file_line line, struct reason *why)
{
    const char *of_zero = text_after(line.text, "0 * ");
    int error = alternatives_parse(&line.alternatives, of_zero ? of_zero : line.text, true, why);

    line.is_zero = of_zero != NULL;
    if (error == 0 && of_zero && strpbrk(of_zero, " \t"))
        error = reason_set(why, -EINVAL, "0 multiplies one event, which is all that the line may have");
    if (error == 0 && line.alternatives.all.count > ALTERNATIVE_LIMIT)
        error = reason_set(why, -EINVAL, "a line has at most %d alternatives", ALTERNATIVE_LIMIT);
    if (error == 0)
        error = add_line(&cpu_file->events, line, why);
    if (error < 0)
        alternatives_clear(&line.alternatives);
    return error;
}

/* The sentence goes into logs and onto terminals. */
static int add_sentence(struct vec *lines, struct cpu_file_line line, struct reason *why)
{
    for (const char *at = line.text; *at; at++)
        if (*at < ' ' || *at > '~')
            return reason_set(why, -EINVAL, "write the sentence in printable ASCII");
    return *line.text ? add_line(lines, line, why) : reason_set(why, -EINVAL, "the sentence is empty");
}

static void take_pair(void *context, int number, const char *section, const char *name, char *value)
{
    struct cpu_file *cpu_file = ((const struct parser *)context)->cpu_file;
    const struct cpu_file_line line = {.name = (char *)name, .text = value, .number = number};
    struct reason why;
    int error;

    if (strcmp(section, "events") == 0)
        error = add_event(cpu_file, line, &why);
    else if (strcmp(section, "missing") == 0)
        error = add_sentence(&cpu_file->missing, line, &why);
    else if (strcmp(section, "notes") == 0)
        error = add_sentence(&cpu_file->notes, line, &why);
    else if (strcmp(section, "cpu") == 0 && strcasecmp(name, "models") == 0)
        error = add_words(&cpu_file->models, "models", value, &why);
    else if (strcmp(section, "cpu") == 0 && strcasecmp(name, "marks") == 0)
        error = add_words(&cpu_file->marks, "marks", value, &why);
    else
        error = reason_set(&why, -EINVAL,
                           "%s is not a key here; [cpu] has models and marks, and other names go under "
                           "[events], [missing] or [notes]",
                           reason_quote(name).text);
    if (error < 0)
        take_problem(context, number, why.text);
}

/* `text` is NULL unless the file is built in. */
static struct cpu_file *read_cpu_file(const char *path, const char *text, struct vec *problems)
{
    static const char *const sections[] = {"cpu", "events", "missing", "notes", NULL};
    struct parser parser = {ALLOC(struct cpu_file, .path = alloc_text(path), .is_built_in = text != NULL),
                            problems};
    const struct ini_reader reader = {sections, take_pair, take_problem, &parser};
    struct reason why;

    if (text)
        ini_file_parse(text, &reader);
    if (!text && ini_file_read(path, &reader, &why) < 0)
        vec_append(problems, alloc_format("%s cannot be read: %s", reason_quote(path).text, why.text));
    else if (parser.cpu_file->models.count == 0)
        take_problem(
            &parser, 1,
            "the file is for no CPU; give it [cpu] and models = the model that pmdapapi --check prints");
    return parser.cpu_file;
}

void cpu_folder_read(const char *folder, struct vec *cpu_files, struct vec *problems)
{
    AUTO_FREE_ITEMS struct vec names = {0};

    file_list_files(folder, &names);
    file_list_folders(folder, &names); /* for symbolic links */
    vec_sort(&names, text_compare_items);
    vec_for_each (const char, name, &names) {
        AUTO_FREE char *path = alloc_format("%s/%s", folder, name);

        if (fnmatch("*.conf", name, FNM_PERIOD | FNM_CASEFOLD) != 0)
            continue;
        if (cpu_files->count == FILE_LIMIT) {
            vec_append(problems,
                       alloc_format("%s is past the limit of %d files", reason_quote(path).text, FILE_LIMIT));
            break;
        }
        vec_append(cpu_files, read_cpu_file(path, NULL, problems));
    }
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        vec_append(cpu_files, read_cpu_file(built_in[i].name, built_in[i].text, problems));
}
