list(PREPEND area_links cook_support)
