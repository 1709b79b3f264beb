berth_sources(admission.c assembly.c bidding.c caching.c commands.c engine.c estimate.c ledger.c load.c probe.c
              production.c resource.c retry.c staging.c task.c texture.c workers.c)
