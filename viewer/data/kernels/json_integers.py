"""Read a JSON list of whole numbers that is too long to decode at once.

    9,1,1,0,6,0
    ,9,2,3,0,28,0

A list comes in pieces, which are cut at commas.
"""

import cython

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Longs = cython.typedef(cython.longlong[::1])
else:
    Bytes = bytes
    Longs = memoryview

ZERO = cython.declare(cython.int, ord("0"))
COMMA = cython.declare(cython.int, ord(","))
BLANK = cython.declare(cython.int, ord(" "))  # Tabs and line ends come before it.
MINUS = cython.declare(cython.int, ord("-"))
MOST_DIGITS = cython.declare(cython.int, 15)


def read_integers(text: Bytes, numbers: Longs) -> int:
    """Put the numbers of a text, each of which is followed by a comma, into `numbers`.

    Return how many there are, or -1 if the text holds anything else.
    """
    count: cython.longlong = 0
    value: cython.longlong = 0
    digits: cython.int = 0
    sign: cython.int = 1
    is_complete: cython.bint = False  # A blank has followed the digits.
    at: cython.longlong
    byte: cython.int
    with cython.nogil:
        for at in range(len(text)):
            byte = text[at]
            if ZERO <= byte <= ZERO + 9 and digits < MOST_DIGITS and not is_complete:
                value = value * 10 + byte - ZERO
                digits += 1
            elif byte == COMMA and digits and count < len(numbers):
                numbers[count] = sign * value
                count += 1
                value, digits, sign, is_complete = 0, 0, 1, False
            elif byte <= BLANK:
                is_complete = digits > 0
            elif byte == MINUS and not digits:
                sign = -1
            else:
                count = -1
                break
    return count
