#include "core/live/inventory_watch.h"

#include <algorithm>

#include "core/inventory/sighted.h"

namespace gpualert {

void InventoryWatch::Look(const std::string& job_directory, const StepRecord& latest_step,
                          double now) {
  if (now < next_look_) return;
  next_look_ = now + std::clamp((now - latest_step.start_time) / 3, 0.5, 60.0);
  if (!inventory_) {
    Result<Inventory> earlier = LoadInventory(job_directory);  // of an earlier step's monitor
    inventory_ = earlier ? std::move(*earlier) : Inventory();
  }
  if (inventory_->commands.size() == kMaxCommands) return;
  std::optional<SurveyRequest> request =
      SightProcesses(setup_.find_processes(), latest_step.work_dir, &*inventory_);
  if (!request) return;
  request->home = setup_.account.home;
  std::optional<Survey> survey = RunSurvey(*request);
  std::optional<Survey>& known = inventory_->survey;
  // The checkout counts as it was when the first program read it, and that program's Python too.
  if (survey && known && !known->python.empty()) {
    known->programs.merge(survey->programs);
  } else {
    known = survey.value_or(Survey());
  }
  static_cast<void>(SaveInventory(job_directory, *inventory_));
}

}  // namespace gpualert
