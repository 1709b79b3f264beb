berth_sources(apply.c changes.c choice.c contrast.c coverage.c fit.c loss.c parts.c rungs.c sharing.c
  subject.c)
