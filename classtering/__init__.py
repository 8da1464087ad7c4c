"""Classtering (Sansone and De Natale, 2015).

The files in this folder are the report, and read in this order:

    model.py            the variables, their priors and their posterior q (Eq. 1, Fig. 1)
    bound.py            the lower bound F (Eq. 2-3)
    updates.py          the q(.) that maximises F, one factor at a time
    hyperparameters.py  the starred values and Psi that maximise F
    sweeps.py           all updates in turn, until F settles
    starts.py           a first model
    search.py           births and deaths, by which F chooses the number of components
    classes.py          the class of a component and of a row (footnote 2)
    scaling.py          the units of the data, which the report leaves open
    drawing.py          Fig. 2-9

`engine/` has the same updates, fast, and `extensions/` has what we added.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from classtering.estimator import Classtering

__all__ = ["Classtering"]


def __getattr__(name: str) -> type[Classtering]:
    """Load the estimator on first use, so that `classtering --help` starts at once."""
    if name == "Classtering":
        from classtering.estimator import Classtering

        return Classtering
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
