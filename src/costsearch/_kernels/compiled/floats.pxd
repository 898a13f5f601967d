# The binary digits of doubles that are finite and not negative, for kernels whose sums must be exact.

from libc.limits cimport INT_MAX, INT_MIN
from libc.stdint cimport uint64_t

from costsearch._kernels.compiled.support cimport bits_of, highest_bit, lowest_bit

cdef enum:
    FRACTION_BITS = 52
    LEAST_EXPONENT = -1074


cdef struct Digits:  # the number odd * 2^exponent
    uint64_t odd
    int exponent


cdef struct BitSpan:  # the exponents [lo, hi)
    int lo
    int hi


cdef inline Digits digits_of(double positive) noexcept nogil:
    cdef uint64_t hidden_bit = <uint64_t>1 << FRACTION_BITS
    cdef uint64_t whole = bits_of(positive) & (hidden_bit - 1)
    cdef int biased_exponent = <int>(bits_of(positive) >> FRACTION_BITS)
    cdef int exponent = LEAST_EXPONENT
    if biased_exponent > 0:
        whole |= hidden_bit
        exponent += biased_exponent - 1
    cdef int zeros = lowest_bit(whole)
    return Digits(whole >> zeros, exponent + zeros)


cdef inline BitSpan find_bit_span(const double *numbers, Py_ssize_t count) noexcept nogil:
    cdef BitSpan span = BitSpan(INT_MAX, INT_MIN)
    cdef Digits digits
    cdef Py_ssize_t index
    for index in range(count):
        if numbers[index] > 0:
            digits = digits_of(numbers[index])
            span.lo = min(span.lo, digits.exponent)
            span.hi = max(span.hi, digits.exponent + highest_bit(digits.odd) + 1)
    return span if span.lo < span.hi else BitSpan(0, 1)
