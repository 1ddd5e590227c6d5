"""Runs and sweeps as Plotly figures, for Python and for animations."""
