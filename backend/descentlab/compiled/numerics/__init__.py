"""The numerical routines that kernels share: vectors, small matrices and elementary functions."""
