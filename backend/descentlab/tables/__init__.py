"""Tables: from the bytes of a file to typed columns, and the store that keeps them."""
