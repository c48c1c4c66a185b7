slurm_deps = [core_job, slurm]
slurm_lib = static_library('core_slurm',
  'library.cc',
  'job_fields.cc',
  'plugstack.cc',
  dependencies: slurm_deps)
core_slurm = declare_dependency(link_with: slurm_lib, dependencies: slurm_deps)
