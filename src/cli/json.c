#include "cli/json.h"

#include <math.h>

#include "cli/pod_names.h"

json_t *json_from_text(const char *text)
{
    AUTO_FREE char *safe = text ? output_safe(text) : NULL;

    return safe ? json_string(safe) : json_null();
}

json_t *json_from_texts(const struct vec *texts)
{
    json_t *array = json_array();

    vec_for_each (const char, text, texts)
        json_array_append_new(array, json_from_text(text));
    return array;
}

json_t *json_from_number(long double number)
{
    if (!isfinite(number))
        return json_null();
    return number == floorl(number) && fabsl(number) < 0x1p63L ? json_integer((json_int_t)number)
                                                               : json_real((double)number);
}

json_t *json_add_pod(json_t *object, const char *cgroup)
{
    const struct pod_names *names = pod_names_of(cgroup);

    if (names)
        json_object_update_new(
            object, json_pack("{so so so}", LABEL_NAMESPACE, json_from_text(names->namespace), LABEL_POD,
                              json_from_text(names->pod), LABEL_CONTAINER, json_from_text(names->container)));
    return object;
}

void json_print(json_t *value, FILE *out)
{
    AUTO_FREE char *line = alloc_checked(json_dumps(value, JSON_REAL_PRECISION(15)));

    fprintf(out, "%s\n", line);
    json_decref(value);
}
