"""The operations that the interfaces offer: each takes a request and a context, and gives an answer."""
