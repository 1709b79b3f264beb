// Intrusive circular lists. A zeroed node is in no list; a head needs list_init.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

typedef struct list_node {
    struct list_node *previous, *next;
} list_node;

// The body may remove `node`, but no other.
#define LIST_FOR_EACH(node, head)                                                           \
    for (list_node * (node) = (head)->next, *node##_after = (node)->next; (node) != (head); \
         (node) = node##_after, node##_after = (node)->next)

static inline void list_init(list_node *head) {
    head->previous = head->next = head;
}

static inline bool list_empty(const list_node *head) {
    return head->next == head;
}

static inline bool list_linked(const list_node *node) {
    return node->next != NULL;
}

static inline void list_remove(list_node *node) {
    if (!list_linked(node))
        return;
    node->previous->next = node->next;
    node->next->previous = node->previous;
    node->previous = node->next = NULL;
}

// Takes the node out of any list that it is in.
static inline void list_append(list_node *head, list_node *node) {
    list_remove(node);
    node->previous = head->previous;
    node->next = head;
    head->previous->next = node;
    head->previous = node;
}

// Removes and returns the first node, or NULL.
static inline list_node *list_pop(list_node *head) {
    list_node *first = head->next;
    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->previous = head;
    first->previous = first->next = NULL;
    return first;
}

// Moves all of `other` to the end of `head`.
static inline void list_splice(list_node *head, list_node *other) {
    if (list_empty(other))
        return;
    other->next->previous = head->previous;
    head->previous->next = other->next;
    other->previous->next = head;
    head->previous = other->previous;
    list_init(other);
}
