berth_sources(apply.c changes.c choice.c fit.c loss.c parts.c rungs.c subject.c)
