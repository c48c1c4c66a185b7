#include "core/inventory/inventory.h"

#include <re2/re2.h>

#include <algorithm>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "spank/protocol/known_variables.h"

namespace gpualert {

std::string Inventory::ContainerImage() const {
  for (const auto& [source, known] : variables) {
    for (const std::string_view name : kImageVariables) {
      if (const auto image = known.find(name); image != known.end()) return image->second;
    }
  }
  return "";
}

void AddSeenCommands(const std::vector<Invocation>& seen, Inventory* inventory) {
  std::vector<Invocation>& commands = inventory->commands;
  for (auto command = seen.rbegin(); command != seen.rend(); ++command) {
    // The script may not show in which folder it is.
    const auto known = std::ranges::find_if(commands, [&](const Invocation& other) {
      return other.program == command->program ||
             (Has(other.program, "*") && BaseName(other.program) == BaseName(command->program));
    });
    if (known != commands.end()) {
      *known = *command;
    } else if (commands.size() < kMaxCommands) {
      commands.push_back(*command);
    }
  }
}

std::string WithoutJobId(std::string text, const JobInfo& job) {
  for (const std::string& id : {job.array_id, job.key.job_id}) {
    // A short id may as well be a number of layers.
    const std::string before = id.size() < 4 ? R"(([^/]*/[^\d]*?))" : R"((^|\D))";
    if (!id.empty() && Has(text, id))
      RE2::GlobalReplace(&text, RE2(before + RE2::QuoteMeta(id) + R"((\D|$))", RE2::Latin1),
                         R"(\1%j\2)");
  }
  return text;
}

Status SaveInventory(const std::string& directory, const Inventory& inventory) {
  return WriteFileAtomically(directory + "/inventory.json", DumpJson(inventory) + "\n");
}

Result<Inventory> LoadInventory(const std::string& directory) {
  const Result<std::string> text = ReadFile(directory + "/inventory.json", 4 << 20);
  return text ? ParseJson<Inventory>(*text) : text.error();
}

GPUALERT_DEFINE_JSON(Inventory, work, commands, script, variables, survey)

}  // namespace gpualert
