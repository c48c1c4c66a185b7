#include "cli/run/handover.h"

#include "core/base/json.h"

namespace gpualert {

GPUALERT_DEFINE_JSON(Handover, config_path, place, request, command, dry_run)

std::string EncodeHandover(const Handover& handover) { return DumpJson(handover) + "\n"; }

Result<Handover> DecodeHandover(std::string_view line) { return ParseJson<Handover>(line); }

}  // namespace gpualert
