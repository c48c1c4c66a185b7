// The loss curve as a picture. A library of its own (core_plot), since it loads cairo.
#pragma once

#include <string>

#include "core/report/report.h"

namespace gpualert {

// A PNG of the first six curves; empty if there is no curve worth drawing. It needs no installed
// font.
std::string DrawLossPlot(const Progress& progress);

// report.html: the full report as one page, with the plot embedded.
std::string ReportPage(const Report& report);

}  // namespace gpualert
