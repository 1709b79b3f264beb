// Your own resources under berth's budget: it knows only their sizes, and says when to make and
// free each. Here three rooms have a shadow atlas each, and only two fit.
#include <berth/berth.h>

#include <stdio.h>

static void settle(berth_context *context) {
    do {
        berth_update(context);
        for (berth_command command; berth_next_command(context, &command);) {
            printf("  %s %s\n", command.kind == BERTH_COMMAND_CREATE ? "create" : "destroy",
                   (const char *)command.resource.user);
            berth_acknowledge(context, command.ticket, true);
        }
    } while (!berth_settled(context));
}

int main(void) {
    berth_context *context = berth_create(&(berth_desc){.gpu_budget = 150 * BERTH_MIB}, NULL);
    if (!context)
        return 1;
    char *names[] = {"hall", "library", "cellar"};
    berth_opaque atlases[3];
    for (int room = 0; room < 3; room++)
        atlases[room] = berth_opaque_add(context, names[room], 64 * BERTH_MIB, names[room]);

    for (int here = 0; here < 3; here++) {
        printf("in the %s:\n", names[here]);
        for (int room = 0; room < 3; room++) {
            berth_need need = room == here       ? BERTH_NEED_NOW
                              : room == here + 1 ? BERTH_NEED_SOON
                                                 : BERTH_NEED_NONE;
            berth_opaque_want(context, atlases[room], need, 0);
        }
        settle(context);
    }
    berth_destroy(context);
    return 0;
}
