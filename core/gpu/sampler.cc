#include "core/gpu/sampler.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/process_files.h"
#include "core/gpu/amdgpu.h"
#include "core/gpu/nvml.h"
#include "core/gpu/tally.h"
#include "core/job/job_directory.h"

namespace gpualert {
namespace {

struct SampledGpu {
  GpuDevice device;
  GpuTally tally;
  bool is_known = false;  // to be the job's, by its name or from an earlier step
};

// The GPUs that are not the job's are asked only for their processes, and only while in doubt.
class Sampling {
 public:
  Sampling(const SamplerOptions& options, GpuBackend* backend, std::vector<GpuDevice> devices)
      : options_(options),
        backend_(*backend),
        devices_(std::move(devices)),
        selection_(options.choice, devices_),
        others_(LoadGpuRecords(options.directory, options.node)) {
    for (const GpuDevice& device : devices_) {
      if (selection_.IsInDoubt(device.index) &&
          (device.drives_display || !backend_.ListProcesses(device).empty())) {
        selection_.SeeTaken(device.index);
      }
      if (selection_.IsCandidate(device.index)) Add(device, false);
    }
    for (const std::string& uuid : selection_.mig_instances()) {
      if (const auto instance = backend_.FindMigInstance(uuid)) Add(*instance, true);
    }
  }

  // Each saves a new fault at once, since the next call is then the likeliest to hang.
  void TakeXids() {
    const size_t faults = CountFaults();
    for (const XidEvent& event : backend_.TakeXids()) {
      for (SampledGpu& gpu : gpus_) {
        if (gpu.device.whole == event.gpu) gpu.tally.AddXid(event.xid, WallTime());
      }
    }
    if (CountFaults() > faults) Save();
  }

  void TakeReadings() {
    FindJobsGpus();
    const size_t faults = CountFaults();
    for (SampledGpu& gpu : gpus_) gpu.tally.AddReading(backend_.Read(gpu.device), WallTime());
    if (CountFaults() > faults) Save();
  }

  void Save() {
    std::vector<GpuRecord> records = others_;
    for (const SampledGpu& gpu : gpus_) {
      if (gpu.is_known || selection_.IsJobs(gpu.device.index))
        records.push_back(gpu.tally.record());
    }
    has_records_ = has_records_ || !records.empty();
    if (!has_records_) return;
    std::stable_sort(records.begin(), records.end(),
                     [](const GpuRecord& a, const GpuRecord& b) { return a.index < b.index; });
    // A full disk loses nothing that the next attempt cannot write.
    static_cast<void>(SaveGpuRecords(options_.directory, options_.node, records));
  }

 private:
  void Add(const GpuDevice& device, bool is_known) {
    if (device.handle == nullptr && device.failure.empty()) return;
    backend_.ListenForXids(device);
    GpuRecord record = TakeEarlierRecord(device);
    is_known = is_known || record.sampled_at > 0;
    gpus_.push_back({device, GpuTally(std::move(record)), is_known});
  }

  GpuRecord TakeEarlierRecord(const GpuDevice& device) {
    const auto found = std::find_if(others_.begin(), others_.end(), [&](const GpuRecord& record) {
      const bool nameless = device.uuid.empty() || record.uuid.empty();  // as a lost GPU is
      return nameless ? record.index == device.index : record.uuid == device.uuid;
    });
    if (found == others_.end()) return {options_.node, device.index, device.uuid, device.model};
    GpuRecord record = std::move(*found);
    others_.erase(found);
    // Nobody watched between steps, unless this sampler only relieves another.
    if (WallTime() - record.sampled_at > options_.max_age) record.busy_at.reset();
    return record;
  }

  size_t CountFaults() const {
    size_t count = 0;
    for (const SampledGpu& gpu : gpus_) count += gpu.tally.record().faults.size();
    return count;
  }

  // The sampler does not hear of the steps that start after it, but their processes name the job.
  bool IsJobsProcess(pid_t pid) const {
    const std::string job = ReadProcessVariables(pid)["SLURM_JOB_ID"];
    if (!job.empty() && job == options_.slurm_job) return true;
    return options_.find_processes && std::ranges::count(options_.find_processes(), pid) > 0;
  }

  // In a container the driver's process ids may be the host's, and then the job is never seen.
  void FindJobsGpus() {
    for (const GpuDevice& device : devices_) {
      if (!selection_.IsInDoubt(device.index)) continue;
      for (const pid_t pid : backend_.ListProcesses(device)) {
        const auto [verdict, is_new] = is_jobs_.try_emplace(pid);
        if (is_new) verdict->second = IsJobsProcess(pid);
        if (!verdict->second) continue;
        selection_.SeeJobOn(device.index);
        const auto is_this = [&](const SampledGpu& gpu) {
          return gpu.device.handle == device.handle;
        };
        if (std::ranges::none_of(gpus_, is_this)) Add(device, true);
        break;
      }
    }
  }

  const SamplerOptions& options_;
  GpuBackend& backend_;
  std::vector<GpuDevice> devices_;
  GpuSelection selection_;
  std::vector<GpuRecord> others_;  // of GPUs that only earlier steps used
  std::vector<SampledGpu> gpus_;
  std::map<pid_t, bool> is_jobs_;
  bool has_records_ = false;
};

// The intervals grow with the time sampled so far: a short job gets enough samples, a long one
// costs little, and the records on disk miss at most a tenth of it. An Xid may be about to end the
// job, so it never waits for more than a second.
int SampleUntilStopped(const SamplerOptions& options, int stop_fd) {
  std::unique_ptr<GpuBackend> backend = OpenNvml(options.library);
  if (!backend) backend = OpenAmdGpus(options.sysfs);
  std::vector<GpuDevice> devices = backend->ListDevices();
  if (devices.empty()) return 0;
  Sampling sampling(options, backend.get(), std::move(devices));
  const double start = SteadyTime();
  double next_reading = start;
  double next_save = start;
  pollfd stop{stop_fd, POLLIN, 0};
  while (poll(&stop, 1, std::min(MillisecondsUntil(next_reading), 1000)) <= 0) {
    sampling.TakeXids();
    const double now = SteadyTime();
    if (now < next_reading) continue;
    sampling.TakeReadings();
    next_reading = now + std::clamp(std::min((now - start) / 20, options.max_age / 2), 0.25, 5.0);
    if (now < next_save) continue;
    sampling.Save();
    next_save = now + std::min((now - start) / 10, options.max_age / 2);
  }
  sampling.TakeXids();
  sampling.TakeReadings();
  sampling.Save();
  return 0;
}

}  // namespace

GpuSampler::GpuSampler(const SamplerOptions& options) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return;
  stop_.Reset(ends[0]);
  const UniqueFd childs_end(ends[1]);
  const pid_t parent = getpid();
  const Result<pid_t> child = ForkChild([&] {
    prctl(PR_SET_NAME, "gpualert-gpu");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) return 1;
    // Stuck in the driver, it must hold no lock and no pipe that someone waits for.
    DetachStandardStreams();
    CloseOtherDescriptors({childs_end.get()});
    return SampleUntilStopped(options, childs_end.get());
  });
  if (child) pid_ = *child;
}

GpuSampler::~GpuSampler() {
  if (pid_ < 0) return;
  shutdown(stop_.get(), SHUT_RDWR);  // unlike close(), whoever has inherited a copy
  if (WaitForChild(pid_, 1)) return;
  kill(pid_, SIGKILL);
  WaitForChild(pid_, 0.1);
}

}  // namespace gpualert
