"""Scans of a buffer of 64-bit integers or doubles, which is not empty, each in one pass.

As with min() and max(), a later number wins only if it is strictly beyond, so NaN and -0.0 come out alike.
"""

from libc.math cimport ldexp
from libc.stdint cimport int64_t

from costsearch._kernels._buffers import typecode_of

ctypedef fused number_t:
    int64_t
    double


cdef scan(const number_t[::1] numbers, bint is_largest):
    cdef number_t found = numbers[0]
    cdef Py_ssize_t index
    with nogil:
        for index in range(numbers.shape[0]):
            if numbers[index] > found if is_largest else numbers[index] < found:
                found = numbers[index]
    return found


def smallest(numbers not None):
    return scan[int64_t](numbers, False) if typecode_of(numbers) == "q" else scan[double](numbers, False)


def largest(numbers not None):
    return scan[int64_t](numbers, True) if typecode_of(numbers) == "q" else scan[double](numbers, True)


cdef bint keeps_order(const number_t[::1] numbers, bint is_falling) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(1, numbers.shape[0]):
        if numbers[index - 1] < numbers[index] if is_falling else numbers[index - 1] > numbers[index]:
            return False
    return True


def is_sorted(numbers not None, bint is_falling):
    if typecode_of(numbers) == "q":
        return keeps_order[int64_t](numbers, is_falling)
    return keeps_order[double](numbers, is_falling)


cdef least_above_zero(const number_t[::1] numbers):
    cdef number_t found = 0
    cdef Py_ssize_t index
    with nogil:
        for index in range(numbers.shape[0]):
            if numbers[index] > 0 and (numbers[index] < found or found == 0):
                found = numbers[index]
    return found


def smallest_positive(numbers not None):
    if typecode_of(numbers) == "q":
        return least_above_zero[int64_t](numbers)
    return least_above_zero[double](numbers)


cdef void scale_into(const number_t[::1] numbers, int shift, double[::1] results) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(numbers.shape[0]):
        results[index] = ldexp(<double>numbers[index], shift)


def scaled(numbers not None, int shift):
    from array import array
    results = array("d", [0.0]) * len(numbers)
    if typecode_of(numbers) == "q":
        scale_into[int64_t](numbers, shift, results)
    else:
        scale_into[double](numbers, shift, results)
    return results


def turns_and_changes(const int64_t[::1] numbers not None, Py_ssize_t most_turns):
    cdef list turns = []
    cdef Py_ssize_t changes = 0
    cdef Py_ssize_t index
    cdef bint was_rising = False
    cdef bint is_rising
    for index in range(numbers.shape[0] - 1):
        if numbers[index + 1] == numbers[index]:
            continue
        is_rising = numbers[index + 1] > numbers[index]
        if changes and is_rising != was_rising:
            turns.append(index)
            if len(turns) > most_turns:
                break
        changes += 1
        was_rising = is_rising
    return turns, changes
