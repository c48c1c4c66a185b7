# One program for each folder, named after the part of the product that it tests.
gtest = [dependency('gtest', main: true, include_type: 'system'),
         dependency('gmock', include_type: 'system')]
unit_options = ['optimization=0']
unit_env = {'GPUALERT_SOURCE_DIR': meson.project_source_root()}

subdir('base')
subdir('job')
subdir('capture')
subdir('slurm')
subdir('gpu')
subdir('hang')
subdir('live')
subdir('config')
subdir('outbox')
subdir('delivery')
subdir('redact')
subdir('logs')
subdir('training')
subdir('report')
subdir('render')
subdir('attach')
subdir('mime')
subdir('doctor')
subdir('history')
subdir('diagnosis')
