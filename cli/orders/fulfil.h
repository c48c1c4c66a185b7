// Makes and sends the report of an order whose job has ended.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/orders/order.h"
#include "cli/own_report.h"
#include "core/delivery/digest.h"
#include "core/slurm/controller.h"

namespace gpualert {

// One of the two is set, unless another process has done the work.
struct Fulfilment {
  std::optional<Report> report;
  std::optional<Digest> digest;

  // "4812:FAILED:cuda_oom:rank5:n2". It has nothing that the job printed or that its owner named.
  std::string PublicVerdict() const;
};

// Whether those are the records of the order's job, and it is over.
bool HasOrderedJobEnded(const Order& order, const std::vector<SlurmJob>& records);

// `records` are what Slurm still knows, which may be nothing. It may be called again after an
// interruption, and sends nothing twice.
Fulfilment Fulfil(const Order& order, const std::vector<SlurmJob>& records, bool dry_run,
                  OwnReporter* reporter);

// The same, with the records from Slurm and the order then closed. It does nothing while the job
// has not been over for `patience` seconds, or while another process is at it.
Result<Fulfilment> FulfilIfDue(const std::string& order_path, double patience,
                               OwnReporter* reporter);

}  // namespace gpualert
