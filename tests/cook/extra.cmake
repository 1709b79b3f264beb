list(PREPEND area_links detail_support context_support)
