"""The processes that do the requests' work, and can be ended whatever they are doing."""
