#include "cli/metrics/plan.h"
#include "cli/store.h"
#include "cli/verbs.h"

void check_control(const struct command *command)
{
    if (command->words.count == 0 && !command->metrics)
        output_fail("usage: pcp papi %s EVENT..., or -M LIST", command->verb);
}

/* A formula may take other events for a cgroup than for the machine. */
static void append_needs(const struct command *command, char **list)
{
    AUTO_FREE_ITEMS struct vec events = {0};
    struct plan of_machine, of_cgroups;

    plan_choose(&of_machine, command->metrics, SCOPE_SYSTEM, command->window);
    plan_print_refusals(&of_machine);
    plan_list_events(&of_machine, &events);
    plan_copy(&of_cgroups, &of_machine, SCOPE_CGROUP);
    plan_list_events(&of_cgroups, &events);
    plan_close(&of_cgroups);
    plan_close(&of_machine);
    vec_for_each (const char, event, &events)
        alloc_append(list, " %s", event);
    if (!**list)
        output_fail("these metrics need no event");
}

int verb_control(const struct command *command)
{
    AUTO_FREE char *name = alloc_format("papi.control.%s", command->verb);
    AUTO_FREE char *list = text_join(&command->words, " ");

    if (command->metrics)
        append_needs(command, &list);
    store_or_fail(name, list);
    if (strcmp(command->verb, "reload") != 0)
        return EXIT_SUCCESS;

    /* The config applies, but its author should hear of what cannot count here. */
    const struct metric *metric = source_need("papi.control.problems");
    AUTO_FREE_RESULT pmResult *result = source_fetch(&VEC_OF(metric));
    const pmValueSet *values = result_values(result, metric);
    for (int i = 0; values && i < values->numval; i++) {
        AUTO_FREE char *problem = result_text(result, metric, values->vlist[i].inst);

        output_line(stderr, "pcp papi: problem: %s", problem ? problem : "");
    }
    return EXIT_SUCCESS;
}
