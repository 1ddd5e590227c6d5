"""Request and answer models, shared by HTTP, Python and the command line."""
