#include "context/context.h"

bool berth_hint_pictures(berth_context *context, const berth_picture *pictures, size_t count) {
    bool hinted = prewarm_hint(&context->prewarm, pictures, count);
    context_wake(context);
    return hinted;
}

bool berth_show_pictures(berth_context *context, const berth_picture *pictures, size_t count) {
    bool shown = prewarm_show(&context->prewarm, pictures, count);
    context_wake(context);
    return shown;
}

berth_picture_status berth_picture_query(berth_context *context, const berth_picture *picture) {
    berth_picture_status status = prewarm_query(&context->prewarm, picture);
    if (status.state == BERTH_PICTURE_NO_ALLOWANCE)
        status.no_allowance_reason = context->watch.taken.reason;
    return status;
}

void berth_reload_pictures(berth_context *context, const char *path) {
    prewarm_reload(&context->prewarm, OR_DEFAULT(path, ""));
    context_wake(context);
}

berth_group berth_group_open(berth_context *context, const berth_picture *pictures, size_t count) {
    berth_group group = {group_open(&context->prewarm, pictures, count)};
    context_wake(context);
    return group;
}

berth_group_status berth_group_query(berth_context *context, berth_group group) {
    return group_query(&context->prewarm, group.id);
}

void berth_group_close(berth_context *context, berth_group group) {
    if (context_find(context, &context->prewarm.groups.handles, group.id, __func__))
        group_close(&context->prewarm, group.id);
    context_wake(context);
}
