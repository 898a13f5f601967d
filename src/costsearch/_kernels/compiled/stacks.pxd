# An array of any struct that grows at its end. It starts as zeros.

from libc.stdlib cimport realloc

from costsearch._kernels.compiled.arena cimport refuse

cdef enum:
    LEAST_ROOM = 64


cdef struct Stack:  # its owner frees `items`
    void *items
    Py_ssize_t count
    Py_ssize_t room


cdef inline int resize(Stack *stack, Py_ssize_t count, size_t item_size) except -1 nogil:
    # This may move the items, so no pointer to one outlives it.
    cdef Py_ssize_t room
    cdef void *items
    if count > stack.room:
        room = max(count + count // 2, LEAST_ROOM)
        items = realloc(stack.items, room * item_size) if <size_t>room < <size_t>-1 // item_size else NULL
        if not items:
            refuse(True)
        stack.items = items
        stack.room = room
    stack.count = count
    return 0


cdef inline void *push(Stack *stack, size_t item_size) except NULL nogil:
    # The place of a new last item.
    resize(stack, stack.count + 1, item_size)
    return <char *>stack.items + (stack.count - 1) * item_size
