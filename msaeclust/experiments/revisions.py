"""Each method's revision. Raise it when the method's results change beyond rounding.

It is part of a cell's key, so stored cells of the old code are then no longer used.
"""

REVISIONS = {
    "MSAEClust": 1,
    "ITML": 1,
    "ITML 0.3.0": 1,
    "PCKmeans": 1,
    "MPCKmeans": 1,
    "SeededKmeans": 1,
    "k-means": 1,
    "Label spreading": 1,
    "Random forest": 1,
}
