/* The parts of the page. Each writes whole HTML elements, or nothing if it has nothing to show. */
#pragma once

#include "eval/report/page.h"
#include "eval/report/report.h"

void wm_report_data(const wm_dataset *data, FILE *file);
void wm_report_map(const wm_report *report, const wm_dataset *data, wm_page *page);
void wm_report_comparison(const wm_report *report, wm_page *page);
void wm_report_breakdowns(const wm_report *report, wm_page *page);
bool wm_report_learning(const wm_report *report, wm_page *page, GError **error);
void wm_report_commands(const wm_report *report, FILE *file);

/* The systems' names, in the order of their colours. The caller frees the array. */
GPtrArray *wm_report_systems(const wm_report *report);
