"""From a column of text to numbers, dates or a category."""
