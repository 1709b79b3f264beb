berth_sources(admission.c assembly.c commands.c engine.c load.c resource.c staging.c texture.c
              workers.c)
