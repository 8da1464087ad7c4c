"""`msaeclust conformance`: the kit that docs/porting-msaeclust.md specifies.

cases.py        the command, and its list of cases
inputs.py       the inputs of the cases of Algorithms 1 and 2
answers.py      the steps that the paper's files take from them; tracing.py has Algorithm 1's
competitors.py  the competitors' cases
target.py       a table, and the scores that a whole port should reach on it
starter/        a port to fill in
"""
