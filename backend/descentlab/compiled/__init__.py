"""How Python functions become machine code, and the numerical routines that kernels share."""
