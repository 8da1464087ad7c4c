"""Each method's revision. Raise it when the method's results change beyond rounding.

It is part of a cell's key, so stored cells of the old code are then no longer used.
"""

REVISIONS = {"Classtering": 2, "plain clustering": 1}
