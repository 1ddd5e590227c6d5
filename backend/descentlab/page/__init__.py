"""The files of `frontend/`, put together for the server and for a page that is saved."""
