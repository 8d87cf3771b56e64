/* What nearly every file uses. */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"
#include "util/escape.h"
#include "util/file.h"
#include "util/reason.h"
#include "util/states.h"
#include "util/table.h"
#include "util/text.h"
#include "util/tree.h"
