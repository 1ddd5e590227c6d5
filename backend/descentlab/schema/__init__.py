"""The bases of request and answer models, and the wording of what is wrong with a request."""
