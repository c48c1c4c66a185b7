#include "core/inventory/take_inventory.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/inventory/declared.h"
#include "core/inventory/pickle.h"

namespace gpualert {
namespace {

// submitit's command names only a folder, where a pickle has the function and its arguments.
void ReadSubmitit(const JobInfo& job, Invocation* command) {
  if (command->program != "-m submitit.core._submit" || command->parameters.empty()) return;
  std::string folder = command->parameters[0].value;
  folder = ReplaceAll(ReplaceAll(folder, "%j", job.DisplayId()), "%t", "0");
  folder = ReplaceAll(ReplaceAll(folder, "%A", job.array_id), "%a",
                      std::to_string(job.array_task.value_or(0)));
  const Result<std::string> pickle =
      ReadFile(fmt::format("{}/{}_submitted.pkl", folder, job.DisplayId()), kMaxPickleSize);
  command->parameters = ReadSubmittedArguments(pickle ? *pickle : "");
  if (!pickle) command->parameters.push_back({"*"});
}

// A secret is known by the name beside it.
std::string RedactValue(const Redactor& redactor, const std::string& name,
                        const std::string& value) {
  int count = 0;
  for (const std::string& before : {name + "=", name + " "}) {
    const std::string redacted = redactor.Redact(before + value, &count);
    if (count > 0)
      return redacted.starts_with(before) ? redacted.substr(before.size()) : std::string(kRedacted);
  }
  return value;
}

void MakeComparable(const JobInfo& job, const Redactor& redactor, Inventory* inventory) {
  int count = 0;
  inventory->script = redactor.Redact(inventory->script, &count);
  for (Invocation& command : inventory->commands) {
    ReadSubmitit(job, &command);
    command.program = WithoutJobId(command.program, job);
    for (Parameter& parameter : command.parameters) {
      parameter.value = WithoutJobId(RedactValue(redactor, parameter.name, parameter.value), job);
      parameter.name = redactor.Redact(parameter.name, &count);
    }
  }
  for (auto& [source, variables] : inventory->variables) {
    for (auto& [name, value] : variables)
      value = WithoutJobId(RedactValue(redactor, name, value), job);
  }
}

SurveyRequest LateSurvey(const JobRecord& record, const Declared& declared,
                         const std::string& home) {
  SurveyRequest request{record.job.work_dir,   {},   {declared.python},    {},
                        !record.written_until, home, record.job.start_time};
  for (const Invocation& command : declared.inventory.commands)
    request.programs.push_back(command.program);
  for (const char* source : kVariableSources) {
    const auto known = declared.inventory.variables.find(source);
    if (known != declared.inventory.variables.end() && request.variables.empty())
      request.variables = known->second;
  }
  return request;
}

}  // namespace

Inventory TakeInventory(const JobRecord& record, const std::string& home, const Redactor& redactor,
                        bool may_survey) {
  Declared declared = ReadDeclared(record, home);
  Inventory& inventory = declared.inventory;
  Inventory sighted;
  for (const std::string& directory : record.directories) {
    if (Result<Inventory> loaded = LoadInventory(directory)) sighted = std::move(*loaded);
  }
  AddSeenCommands(sighted.commands, &inventory);
  inventory.variables.insert(sighted.variables.begin(), sighted.variables.end());
  // A monitor that saw only the script's first lines has missed a Python that then failed at once.
  const bool is_missing =
      !sighted.survey || (sighted.survey->python.empty() && !declared.python.empty());
  if (is_missing && may_survey && record.job.start_time && !record.job.work_dir.empty()) {
    sighted.survey = RunSurvey(LateSurvey(record, declared, home));
    if (sighted.survey && !record.directories.empty())
      static_cast<void>(SaveInventory(record.directories[0], sighted));
  }
  inventory.survey = std::move(sighted.survey);
  MakeComparable(record.job, redactor, &inventory);
  return std::move(inventory);
}

}  // namespace gpualert
