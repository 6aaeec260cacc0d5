method_sources = files('../../../common/search_options.c')
