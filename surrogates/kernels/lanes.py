"""Eight numbers as one value, and a few bit operations, for kernels. `intrinsics.py` says what each does.

The loops here are too short for LLVM to vectorise unaided. It lowers these vectors to whatever the
processor has. `+ - * / &` act lane by lane, and a plain number stands for eight copies.
"""

from typing import Any

from surrogates.kernels.jit import intrinsic

Lanes = Any

load = intrinsic("load")
store = intrinsic("store")
splat = intrinsic("splat")
fma = intrinsic("fma")
magnitude = intrinsic("magnitude")
least = intrinsic("least")
most = intrinsic("most")
if_at_most = intrinsic("if_at_most")
bits_at_most = intrinsic("bits_at_most")
total = intrinsic("total")
smallest = intrinsic("smallest")
largest = intrinsic("largest")
lowest_bit = intrinsic("lowest_bit")
highest_bit = intrinsic("highest_bit")
bit_count = intrinsic("bit_count")
by_lowest_bit = intrinsic("by_lowest_bit")
take_ticket = intrinsic("take_ticket")
