/* The machine's threads coming, changing their names and going. Only machine.c needs these. */
#pragma once

#include "util/machine/machine.h"

void tasks_apply_comm(struct machine *machine, const struct comm_record *comm, uint64_t time);
void tasks_apply_fork(struct machine *machine, const struct task_record *task, uint16_t misc);
void tasks_apply_exit(struct machine *machine, const struct task_record *task);
void tasks_apply_note(struct machine *machine, const struct record *record);
