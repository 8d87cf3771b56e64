/* The answers to pmcd's requests, each in the file of its name. They return PCP's error codes. */
#pragma once

#include "pmda/fixed.h"

int fetch_metrics(struct agent *agent, int count, pmID *pmids, pmdaResult **result, pmdaExt *ext);
/* libpcp_pmda has no table of our metrics, so it also asks this during a fetch. */
int fetch_describe(struct agent *agent, pmID pmid, pmDesc *desc);
/* For pmdaFetch(): one instance of the metric that it had described last. */
int fetch_value(struct agent *agent, unsigned int instance, pmAtomValue *value);

int status_value(struct agent *agent, const struct fixed_metric *metric, unsigned int instance,
                 pmAtomValue *value);
int records_fetch(struct agent *agent, const struct threshold *threshold, pmAtomValue *value);
/* Frees the records that the last fetch handed to libpcp_pmda. */
void records_release(struct agent *agent);

int store_metrics(struct agent *agent, const pmdaResult *result, int context);
/* As a store to papi.control.reload does. */
void store_reload_at_signal(struct agent *agent);

int names_to_pmid(struct agent *agent, const char *name, pmID *pmid);
int names_of_pmid(struct agent *agent, pmID pmid, char ***names);
int names_below(struct agent *agent, const char *name, int traverse, char ***names, int **statuses);

int help_text(struct agent *agent, unsigned int id, int type, char **text);

void labels_of_metric(struct agent *agent, pmID pmid, pmLabelSet **labels);
/* Returns how many it added. */
int labels_of_instance(struct agent *agent, pmInDom indom, unsigned int instance, pmLabelSet **labels);
