# What one call of a kernel may use, where that is not known beforehand. ../python/_work.py is the twin.

from libc.stdint cimport int64_t

from costsearch._kernels.compiled.arena cimport refuse
from costsearch._kernels.compiled.support cimport Pulse, beat


cdef struct Work:
    int64_t steps_left
    int64_t records_left  # for `hold`
    int64_t nanoseconds_per_step  # see `beat`
    double fraction_done
    Pulse pulse


cdef inline int give_up() except -1 with gil:
    from costsearch._kernels._buffers import OutOfSteps
    raise OutOfSteps


cdef inline int spend(Work *work, int64_t steps) except -1 nogil:
    work.steps_left -= steps
    if work.steps_left < 0:
        give_up()
    return beat(&work.pulse, work.nanoseconds_per_step * steps, work.fraction_done)


cdef inline int hold(Work *work, int64_t records) except -1 nogil:
    # A negative number gives records back.
    work.records_left -= records
    if work.records_left < 0:
        refuse(False)
    return 0
