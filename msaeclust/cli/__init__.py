"""The `msaeclust` command."""

import click

from fewlabels.commands import AMOUNT, COUNT, Method, build_command, parameter

METHOD = Method(
    summary="Cluster a table with a few labels, by MSAEClust: k-means on an ensemble of "
    "semi-supervised autoencoders (Ienco and Pensa, 2018).",
    estimator="msaeclust.estimator.clusterer:MSAEClust",
    demo="msaeclust.cli.demo:run_demo",
    parameters=[
        parameter(
            "n_clusters", None, "By default the number of classes, or 8 if under two.", COUNT
        ),
        parameter("ensemble_size", 30, "The number of autoencoders.", COUNT),
        parameter("epochs", 200, "Passes over the table.", COUNT),
        parameter("batch_size", 16, "Rows in an unsupervised step.", COUNT),
        parameter("supervised_batch_size", 8, "Labelled rows in a supervised step.", COUNT),
        parameter("learning_rate", 5e-4, "RMSProp's first step size.", AMOUNT),
        parameter("decay", 5e-5, "The step size's decay with each batch.", AMOUNT),
        parameter("classification_weight", 1.0, "The weight of the labels' loss (lambda).", AMOUNT),
        parameter(
            "reconstruction",
            "sum",
            "Sum the squared errors over columns (Eq. 1), or average them as the authors do.",
            click.Choice(["sum", "mean"]),
        ),
        parameter("bottleneck_floor", True, "Use a bottleneck of 3 under 12 features."),
        parameter("activation", "relu", "The hidden layers' activation, by its name in Keras."),
        parameter(
            "engine",
            "compiled",
            "Train inside XLA, or take the same steps with Keras's fit.",
            click.Choice(["compiled", "fit"]),
        ),
        parameter("n_jobs", None, "The number of cores to use. By default, all.", int),
    ],
    verbs={
        "reproduce": (
            "msaeclust.experiments.reproduce:command",
            "Run the paper's experiments and judge its claims.",
        ),
        "conformance": ("msaeclust.conformance.cases:command", "Check a port, step by step."),
    },
    environment={"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"},
    head_start="msaeclust.cli.head_start:start_workers",
)

main = build_command(METHOD)
