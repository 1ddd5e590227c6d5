"""A folder for each capability: its `(request, context) -> answer` functions, and their models."""
