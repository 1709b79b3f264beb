berth_sources(form.c form_content.c revision.c sealing.c store.c wire.c)
