/* Loading the kernel's symbols and its modules', placed where the recording had them. */
#pragma once

#include "util/symbol/contents.h"

void kernel_load(struct dso *kernel);
void kernel_load_module(struct dso *module);
