#include "context/context.h"

bool berth_hint_pictures(berth_context *context, const berth_picture *pictures, size_t count) {
    return prewarm_hint(&context->prewarm, pictures, count);
}

bool berth_show_pictures(berth_context *context, const berth_picture *pictures, size_t count) {
    return prewarm_show(&context->prewarm, pictures, count);
}

berth_picture_status berth_picture_query(berth_context *context, const berth_picture *picture) {
    return prewarm_query(&context->prewarm, picture);
}

berth_group berth_group_open(berth_context *context, const berth_picture *pictures, size_t count) {
    return (berth_group){prewarm_open_group(&context->prewarm, pictures, count)};
}

berth_group_status berth_group_query(berth_context *context, berth_group group) {
    return prewarm_query_group(&context->prewarm, group.id, berth_settled(context));
}

void berth_group_close(berth_context *context, berth_group group) {
    prewarm_close_group(&context->prewarm, group.id);
}
