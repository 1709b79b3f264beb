berth_sources(policy.c sampler.c)
