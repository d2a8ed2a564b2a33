/* Writes the SQL of a review's workloads where psql and pgbench can be given it. */
#pragma once

#include "cli/outputs.h"

/* Each that has no directory yet gets a new one, named after the result: v3-1, v3-2 and so on. */
bool reproducers_write(Spec *spec, const Outputs *outputs, GError **error);
