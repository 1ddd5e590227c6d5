"""The one judge: has a run arrived, at what kind of point, and if not, why not."""
