#include "derived/revision.h"

#include "berth_revision.h"

fingerprint revision_fingerprint(void) {
    fingerprint print = {{0}};
    fingerprint_add_text(&print, BERTH_REVISION);
    return print;
}
