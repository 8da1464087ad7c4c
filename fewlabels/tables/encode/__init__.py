"""From cells to a matrix and labels."""
