/* The answers to pmcd's requests, each in the file of its name. They return PCP's error codes. */
#pragma once

#include "pmda/fixed.h"

int fetch_metrics(struct agent *agent, int count, pmID *pmids, pmdaResult **result, pmdaExt *ext);
/* The daemon's, after it has been sent. */
void fetch_free_result(pmdaResult *result);
int fetch_describe(struct agent *agent, pmID pmid, pmDesc *desc);

/* These return 1 if there is a value. `object` is what the instance stands for. The caller frees a string. */
int status_value(struct agent *agent, const struct fixed_metric *metric, void *object, pmAtomValue *value);
int records_fetch(struct agent *agent, const struct threshold *threshold, pmAtomValue *value);
/* Frees the values that this has given. */
void records_release(struct agent *agent);

int store_metrics(struct agent *agent, const pmdaResult *result, int context);
/* As a store to papi.control.reload does. */
void store_reload_at_signal(struct agent *agent);

int names_to_pmid(struct agent *agent, const char *name, pmID *pmid);
int names_of_pmid(struct agent *agent, pmID pmid, char ***names);
int names_below(struct agent *agent, enum role role, const char *name, int traverse, char ***names,
                int **statuses);

int help_text(struct agent *agent, unsigned int id, int type, char **text);

void labels_of_metric(struct agent *agent, pmID pmid, pmLabelSet **labels);
/* As pmdaLabel() for PM_LABEL_INSTANCES, */
int labels_of_indom(struct agent *agent, enum indom indom, pmLabelSet **labels, pmdaExt *ext);
/* which calls this for each in turn. Returns how many it has added. */
int labels_of_instance(struct agent *agent, pmInDom indom, pmLabelSet **labels);
