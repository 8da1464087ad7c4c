"""Classes, confidences and flags from several models, weighed by held-out labels."""
