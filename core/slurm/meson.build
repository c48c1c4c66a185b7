slurm_lib = static_library('core_slurm',
  'accounting.cc',
  'controller.cc',
  'job_fields.cc',
  'plugstack.cc',
  'printed_jobs.cc',
  dependencies: core_job)

# The two implementations of controller.h. A program takes one.
library_lib = static_library('slurm_library', 'library.cc', dependencies: [core_job, slurm])
core_slurm = declare_dependency(link_with: [slurm_lib, library_lib], dependencies: [core_job, slurm])
commands_lib = static_library('slurm_commands', 'commands.cc', dependencies: core_job)
core_slurm_commands = declare_dependency(link_with: [slurm_lib, commands_lib], dependencies: core_job)
