/* The report view's keys that narrow it to a thread or a binary. Pressed again, each widens it. */
#pragma once

#include "ui/tui/report-rows.h"

void report_zoom_thread(struct view *view);
void report_zoom_binary(struct view *view);
void report_zoom_kernel(struct view *view);

/* Undoes the later of the two zooms. False if there is none. */
bool report_zoom_out(struct view *view);
