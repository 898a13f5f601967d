# What one call of the top-down kernel may use: counted steps, and stacks that grow within a limit.

from libc.stdint cimport int64_t
from libc.stdlib cimport realloc

from costsearch._kernels.compiled.arena cimport refuse
from costsearch._kernels.compiled.support cimport Pulse, beat

cdef enum:
    NANOSECONDS_PER_STEP = 100
    LEAST_ROOM = 64


cdef struct Work:
    int64_t steps_left
    int64_t records_left
    double fraction_done
    Pulse pulse


cdef struct Stack:  # its owner frees `items`
    void *items
    Py_ssize_t count
    Py_ssize_t room


cdef inline int give_up() except -1 with gil:
    from costsearch._kernels._buffers import OutOfSteps
    raise OutOfSteps


cdef inline int spend(Work *work, int64_t steps) except -1 nogil:
    work.steps_left -= steps
    if work.steps_left < 0:
        give_up()
    return beat(&work.pulse, NANOSECONDS_PER_STEP * steps, work.fraction_done)


cdef inline int hold(Work *work, int64_t records) except -1 nogil:
    # A negative number gives records back.
    work.records_left -= records
    if work.records_left < 0:
        refuse(False)
    return 0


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
