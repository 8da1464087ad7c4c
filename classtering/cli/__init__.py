"""The `classtering` command."""

import click

from fewlabels.commands import AMOUNT, COUNT, Method, build_command, parameter

METHOD = Method(
    summary="Cluster and classify a table with a few labels, by Classtering: a variational "
    "Bayesian mixture of factor analysers (Sansone and De Natale, 2015).",
    estimator="classtering.estimator:Classtering",
    demo="classtering.cli.demo:run_demo",
    parameters=[
        parameter(
            "n_components", None, "Fix the number of clusters, or let the data choose.", COUNT
        ),
        parameter(
            "n_factors", None, "The most factors of a cluster, or let the data choose.", COUNT
        ),
        parameter(
            "search",
            "thorough",
            "How the number of clusters is searched for.",
            click.Choice(["thorough", "authors"]),
        ),
        parameter("spread_labels", True, "Give unlabelled clusters the class of their neighbours."),
        parameter(
            "noise", "diagonal", "The form of the noise.", click.Choice(["diagonal", "isotropic"])
        ),
        parameter("noise_floor", None, "The least noise variance, or let the data choose.", AMOUNT),
        parameter(
            "engine",
            "fast",
            "The updates: fast, or literal, as the derivation writes them.",
            click.Choice(["fast", "literal"]),
        ),
        parameter("n_jobs", None, "The number of cores to use. By default, all.", int),
    ],
    verbs={
        "reproduce": (
            "classtering.experiments.reproduce:command",
            "Run the paper's experiments and judge its claims.",
        ),
        "conformance": ("classtering.conformance:command", "Check a port, step by step."),
    },
)

main = build_command(METHOD)
