"""Algorithm 2 of the MSAEClust paper: stack the embeddings of autoencoders of random widths.

With no arguments it runs on the wine data. With DATA.npy (rows), LABELS.npy (pairs of a row's
index and its class) and ENSEMBLE_SIZE, it writes representation.npy, as the authors' program does.
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.datasets import load_wine

from fewlabels.errors import InputError
from fewlabels.experiments import draw_labels
from fewlabels.files import atomic_path, check_outputs
from msaeclust.cli.arrays import read_labelled_arrays
from msaeclust.engine.workers import train_members
from msaeclust.experiments.measures import nmi
from msaeclust.kmeans import best_kmeans
from msaeclust.member import Settings
from msaeclust.multiresolution import multiresolution_strategy, unit_scale

OUTPUT = Path("representation.npy")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", metavar="DATA.npy", nargs="?", type=Path)
parser.add_argument("labels", metavar="LABELS.npy", nargs="?", type=Path)
parser.add_argument("ensemble_size", metavar="ENSEMBLE_SIZE", nargs="?", type=int, default=10)
parser.add_argument(
    "--authors",
    action="store_true",
    help="follow their program, not the paper: a mean loss, no decay, no floor on the bottleneck",
)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()

# Require: X^u and X^l, as all rows and a class or -1 for each, and ENS_SIZE.
if args.ensemble_size < 1 or args.seed < 0 or (args.data and not args.labels):
    parser.error("give both files, an ensemble size of at least 1, and a seed of at least 0")
if args.data:
    try:
        check_outputs([OUTPUT], [args.data, args.labels])
        raw, y = read_labelled_arrays(args.data, args.labels)
    except (OSError, InputError) as error:
        parser.exit(1, f"Error: {error}\n")
else:
    raw, truth = load_wine(return_X_y=True)
    y = draw_labels(truth, per_class=10, seed=args.seed)
X = unit_scale(raw, raw.min(axis=0), raw.max(axis=0))
settings = Settings(reconstruction="mean", decay=0.0) if args.authors else Settings()

# Lines 1-11 are one function, to be read beside the listing. Its line 7 is Algorithm 1, which
# `train_members` runs for all members side by side. Without `engine`, it runs as printed.
X_newR, members = multiresolution_strategy(
    X,
    y,
    args.ensemble_size,
    args.seed,
    settings,
    bottleneck_floor=not args.authors,
    engine=train_members,
)
for i, member in enumerate(members, 1):  # what lines 5-6 drew
    fl_size, b_size = member.network.architecture.widths
    print(f"Member {i}: fl_size {fl_size}, b_size {b_size}")

# Line 12: return X_newR. Section IV then clusters it with k-means.
print(f"X_newR has {X_newR.shape[0]} rows and {X_newR.shape[1]} columns.")
if args.data:
    with atomic_path(OUTPUT) as path:
        np.save(path, X_newR)
    print(f"It is in {OUTPUT}")
else:
    for name, rows in (("X", X), ("X_newR", X_newR)):
        print(f"NMI of k-means on {name}: {nmi(truth, best_kmeans(rows, 3, 0).labels_):.3f}")
