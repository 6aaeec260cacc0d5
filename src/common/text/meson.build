csv_dep = cc.find_library('csv', has_headers: 'csv.h', required: false)
if not csv_dep.found()
  csv_dep = subproject('libcsv').get_variable('csv_dep')
endif

text_lib = static_library('text',
  'cells.c', 'file.c', 'layout.c', 'number.c', 'sheet.c', 'suggest.c',
  dependencies: [base_dep, csv_dep])
text_dep = declare_dependency(link_with: text_lib, dependencies: base_dep)
