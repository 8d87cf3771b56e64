/* Goes through a tree of cgroups in small steps: lists the new folders, and matches each cgroup. */
#pragma once

#include "sys/cgroup_tree.h"

/* The tree has only its root, and a walk lies ahead. */
int cgroup_walk_open(struct cgroup_tree **opened, const struct cgroup_source *source, void *source_context,
                     struct cgroup_listener listener, struct reason *why);
/* Each cgroup is removed first. Nothing else may use one afterwards. */
void cgroup_walk_close(struct cgroup_tree *tree);

/* After the patterns have changed: matches all again. */
void cgroup_walk_restart(struct cgroup_tree *tree);
/* Like that, and lists every folder again, for the cgroups that were missed. */
void cgroup_walk_search(struct cgroup_tree *tree);
/* Whether that could find any now. */
bool cgroup_walk_should_search(const struct cgroup_tree *tree);
/* For a source that hears of a new folder, and of nothing inside it. */
void cgroup_walk_add(struct cgroup_tree *tree, struct cgroup *parent, const char *raw_part);

bool cgroup_walk_is_done(const struct cgroup_tree *tree);
/* Takes one cgroup, or a few hundred folders of a listing. */
void cgroup_walk_step(struct cgroup_tree *tree);
/* After some steps, or cgroup_walk_add(): closes the folder that they have left open. */
void cgroup_walk_rest(struct cgroup_tree *tree);
