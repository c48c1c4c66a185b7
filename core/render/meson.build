render_deps = [core_report]
render_lib = static_library('render',
  'cause_sections.cc',
  'file_sections.cc',
  'hang_section.cc',
  'history_section.cc',
  'html_renderer.cc',
  'job_sections.cc',
  'progress_section.cc',
  'report_document.cc',
  'sections.cc',
  'text_renderer.cc',
  include_directories: root, dependencies: render_deps)
core_render = declare_dependency(link_with: render_lib, include_directories: root, dependencies: render_deps)

plot_deps = [core_render, dependency('cairo', include_type: 'system')]
plot_lib = static_library('plot', 'plot.cc', include_directories: root, dependencies: plot_deps)
core_plot = declare_dependency(link_with: plot_lib, include_directories: root, dependencies: plot_deps)
