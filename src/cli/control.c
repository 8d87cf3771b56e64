#include "cli/verbs.h"

int verb_control(const struct command *command)
{
    AUTO_FREE char *name = alloc_format("papi.control.%s", command->verb);
    AUTO_FREE char *list = text_join(&command->words, " ");

    source_store(name, list);
    if (strcmp(command->verb, "reload") != 0)
        return EXIT_SUCCESS;

    /* The config applies, but its author should hear of what cannot count here. */
    const struct metric *metric = source_need("papi.control.problems");
    AUTO_FREE_RESULT pmResult *result = source_fetch(&VEC_OF(metric));
    const pmValueSet *values = source_values(result, metric);
    for (int i = 0; values && i < values->numval; i++) {
        AUTO_FREE char *problem = source_text(result, metric, values->vlist[i].inst);

        output_line(stderr, "pcp papi: problem: %s", problem ? problem : "");
    }
    return EXIT_SUCCESS;
}
