auto_sources = files()
