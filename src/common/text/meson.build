csv_dep = cc.find_library('csv', has_headers: 'csv.h', required: false)
if not csv_dep.found()
  csv_dep = subproject('libcsv').get_variable('csv_dep')
endif

text_lib = static_library('text',
  'binary.c', 'cells.c', 'complaint.c', 'content.c', 'date.c', 'file.c', 'headings.c', 'layout.c',
  'number.c', 'sheet.c', 'suggest.c', 'table_choice.c', 'tables.c', 'unit.c', 'vectors.c',
  dependencies: [base_dep, csv_dep, cc.find_library('magic', has_headers: 'magic.h')])
text_dep = declare_dependency(link_with: text_lib, dependencies: base_dep)
