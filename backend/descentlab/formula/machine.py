"""What the interpreter works on: instructions, and `registers[register, lane]`.

An instruction is a row (code, out, a, b, c) of registers. `out` is never an operand as well, which lets
its loop vectorise.
"""

from enum import IntEnum, auto

from descentlab.compiled.arrays import IndexMatrix, Matrix
from descentlab.compiled.structs import Struct

BLOCK = 256  # Lanes. A machine with exactly this many runs fastest.


class Code(IntEnum):
    ADD = 0
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    PRODUCT_PLUS = auto()  # a·b + c
    PRODUCT_MINUS = auto()  # a·b − c
    MINUS_PRODUCT = auto()  # c − a·b
    PRODUCT_TIMES = auto()  # a·b·c
    COPY = auto()
    SQRT = auto()
    ABS = auto()
    RELU = auto()
    SIGN = auto()
    STEP = auto()
    FLOOR = auto()
    IS_ZERO = auto()
    MULTIPLY_NO_NAN = auto()  # a·b, and 0 where b is 0 even if a isn't finite
    MIN = auto()
    MAX = auto()
    # From here on, an instruction costs more than a call does.
    EXP = auto()
    LN = auto()
    POWER = auto()
    SIN = auto()
    COS = auto()
    TANH = auto()
    SECH = auto()
    SIGMOID = auto()
    SOFTPLUS = auto()
    TAN = auto()
    ASIN = auto()
    ACOS = auto()
    ATAN = auto()
    SINH = auto()
    COSH = auto()
    LOG2 = auto()
    LOG10 = auto()
    CBRT = auto()
    MOD = auto()


class Machine(Struct):
    """A tape with registers of its own. `Tape.machine` makes one."""

    runner: int
    code: IndexMatrix
    registers: Matrix
