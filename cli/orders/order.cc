#include "cli/orders/order.h"

#include <fmt/core.h>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/job/job_directory.h"

namespace gpualert {

GPUALERT_DEFINE_JSON(Order, format, config_path, request, job, is_for_run, can_mail, tasks, script,
                     variables, reporting_job)

std::string OrderFolder(const LogPlaces& places) { return places.usual + "/.orders"; }

std::string OrderPath(const LogPlaces& places, const Order& order) {
  return OrderFolder(places) + "/" + order.job.key.Name() + (order.is_for_run ? ".run" : "");
}

Status SaveOrder(const LogPlaces& places, const Order& order) {
  if (Status made = MakeDirectories(OrderFolder(places)); !made) return made;
  if (OwnDirectories({OrderFolder(places)}).empty())
    return Error{OrderFolder(places) + " belongs to another user"};
  return WriteFileAtomically(OrderPath(places, order), DumpJson(order) + "\n", 0600,
                             Durability::kSynced);
}

Result<Order> LoadOrder(const std::string& path) {
  const Result<std::string> text = ReadFile(path, 16 << 20);
  if (!text) return text.error();
  Result<Order> order = ParseJson<Order>(*text);
  if (!order)
    return Error{fmt::format(
        "cannot read {}: it is damaged; remove it, and use 'gpualert watch' for that job", path)};
  if (order->format > kOrderFormat) return Error{path + " is of a later release; upgrade gpualert"};
  return order;
}

std::vector<std::string> ListOrders(const LogPlaces& places) {
  // An order says where a report goes, and a site's log directory may be one that all can write.
  if (OwnDirectories({OrderFolder(places)}).empty()) return {};
  std::vector<std::string> paths = ListDirectory(OrderFolder(places));
  for (std::string& path : paths) path = OrderFolder(places) + "/" + path;
  return paths;
}

bool HasOrderForWholeJob(const LogPlaces& places, const JobInfo& job) {
  const std::string& id = job.array_id.empty() ? job.key.job_id : job.array_id;
  for (const std::string& path : ListOrders(places)) {
    const Result<Order> order = Has(BaseName(path), "-" + id + "-") ? LoadOrder(path) : Error();
    if (order && !order->is_for_run && order->job.key.cluster == job.key.cluster) return true;
  }
  return false;
}

}  // namespace gpualert
