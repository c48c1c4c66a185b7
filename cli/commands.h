// The sub-commands, one file each. Each takes the arguments after its name and returns the exit
// status.
#pragma once

#include <string>
#include <vector>

namespace gpualert {

using Arguments = std::vector<std::string>;

// In gpualert itself, which loads no heavy library, so that `run` starts at once.
int ExplainMain(const Arguments& arguments);
int RulesMain(const Arguments& arguments);
int RunMain(const Arguments& arguments);
int ListMain(const Arguments& arguments);
int ShowMain(const Arguments& arguments);
int LogsMain(const Arguments& arguments);
int DiffMain(const Arguments& arguments);
int StacksMain(const Arguments& arguments);

// In the helper gpualert-tools, which gpualert executes for them.
int InitMain(const Arguments& arguments);
int FlushMain(const Arguments& arguments);
int StatsMain(const Arguments& arguments);
int DoctorMain(const Arguments& arguments);
int SbatchMain(const Arguments& arguments);
int WatchMain(const Arguments& arguments);
int ReportRunMain(const Arguments& arguments);  // not for users: see run/handover.h
int ReportJobMain(const Arguments& arguments);  // nor these: see orders/order.h
int CatchUpMain(const Arguments& arguments);

}  // namespace gpualert
