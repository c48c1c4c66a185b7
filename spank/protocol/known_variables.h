// The few variables that gpualert records of a job, to say what it ran with. None is meant to hold
// a secret, and their values are redacted all the same.
#pragma once

#include <algorithm>
#include <string_view>

namespace gpualert {

// A longer one is left out, so that together they cannot crowd out Slurm's own.
inline constexpr size_t kMaxKnownVariable = 4096;

inline constexpr std::string_view kModulesVariable = "LOADEDMODULES";

// Each names a container's image: Slurm's own, pyxis's, and Apptainer's.
inline constexpr std::string_view kImageVariables[] = {
    "SLURM_CONTAINER", "_SLURM_SPANK_OPTION_pyxis_container_image",
    "SLURM_SPANK__SLURM_SPANK_OPTION_pyxis_container_image", "APPTAINER_CONTAINER",
    "SINGULARITY_CONTAINER"};

inline bool IsKnownVariable(std::string_view name) {
  constexpr std::string_view kNames[] = {kModulesVariable,
                                         "PATH",
                                         "LD_LIBRARY_PATH",
                                         "LD_PRELOAD",
                                         "PYTHONPATH",
                                         "PYTHONNOUSERSITE",
                                         "VIRTUAL_ENV",
                                         "CONDA_PREFIX",
                                         "CUDA_HOME",
                                         "CUDA_LAUNCH_BLOCKING",
                                         "OMP_NUM_THREADS",
                                         "PYTORCH_CUDA_ALLOC_CONF",
                                         "PYTORCH_ALLOC_CONF",
                                         "XLA_FLAGS",
                                         "NCCL_SOCKET_IFNAME",
                                         "NCCL_IB_DISABLE",
                                         "NCCL_IB_HCA",
                                         "NCCL_P2P_DISABLE",
                                         "HF_HOME",
                                         "HF_HUB_OFFLINE"};
  return std::ranges::count(kNames, name) + std::ranges::count(kImageVariables, name) > 0;
}

}  // namespace gpualert
