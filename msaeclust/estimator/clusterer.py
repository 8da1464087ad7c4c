"""MSAEClust as a scikit-learn estimator."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields
from itertools import cycle, islice
from numbers import Integral
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import check_is_fitted

from fewlabels.cores import count_workers
from fewlabels.errors import InputError
from fewlabels.estimator import Assignment, FewLabelsEstimator
from fewlabels.labels import UNLABELLED, Marker
from fewlabels.parameters import RandomState, check_parameters, one_seed
from fewlabels.validation import Rows, validate_new, validate_training
from msaeclust.engine.stacks import count_steps
from msaeclust.estimator.engines import choose_engine
from msaeclust.estimator.forecast import Forecast
from msaeclust.estimator.parameters import (
    RULES,
    Activation,
    activation_name,
    column_ranges,
    count_clusters,
)
from msaeclust.estimator.partition import (
    Prototypes,
    clusters_of,
    fit_clusterer,
    mean_softmax,
    name_clusters,
)
from msaeclust.kmeans import best_kmeans
from msaeclust.layers import Architecture, Network, Widths
from msaeclust.member import Reduction, Settings
from msaeclust.multiresolution import (
    draw_widths,
    juxtapose,
    member_streams,
    multiresolution_strategy,
    unit_scale,
)

if TYPE_CHECKING:
    import keras

CHUNK_ROWS = 8192


class MSAEClust(
    ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, FewLabelsEstimator
):
    """Multiresolution semi-supervised autoencoders, then k-means (Ienco and Pensa, 2018).

    The defaults are the paper's. In `y`, None, NaN, pd.NA, "" and -1 mark unlabelled rows.

    Parameters
    ----------
    n_clusters : the k of k-means. None is the number of classes, or 8 if there are under two.
    ensemble_size : how many autoencoders to train.
    epochs : how many times each one passes over the rows.
    batch_size, supervised_batch_size : rows a step, on all rows and on the labelled rows.
    learning_rate, decay : RMSProp's rate after t batches is learning_rate / (1 + decay t).
    classification_weight : lambda in Eq. 3.
    reconstruction : "sum" over features as in Eq. 1, or "mean" as in the authors' program.
    bottleneck_floor : a bottleneck of 3 under 12 features. The authors' program has no floor.
    widths : encoders to use in turn instead of drawing them, each its sizes down to the bottleneck.
    activation : that of the hidden layers, by its name in Keras.
    engine : "compiled", or "fit", the same steps by `Model.fit`, in this process and far slower.
    clusterer : an estimator to use instead of k-means. It gets the labels as codes, -1 for none.
    unlabelled : one more value of `y` that means "no label"; "auto" is -1 unless that is unclear.
    n_jobs : how many cores to train on. None is all. It never changes the result.
    progress : whether long fits show a progress bar on a terminal.
    random_state : the seed.

    Attributes
    ----------
    labels_, transduction_, confidence_ : each training row's cluster, class and confidence.
    embedding_ : the training rows' stacked embedding. Model files leave it out.
    classes_, cluster_classes_, unreached_ : the classes; each cluster's; whether it has no label.
    widths_, weights_, activation_ : each member's sizes; its kernels and biases; their activation.
    history_ : "loss_all" and "loss_labelled", each members x epochs.
    """

    data_min_: np.ndarray
    data_max_: np.ndarray

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        ensemble_size: int = 30,
        epochs: int = 200,
        batch_size: int = 16,
        supervised_batch_size: int = 8,
        learning_rate: float = 5e-4,
        decay: float = 5e-5,
        classification_weight: float = 1.0,
        reconstruction: Reduction = "sum",
        bottleneck_floor: bool = True,
        widths: Sequence[Sequence[int]] | None = None,
        activation: Activation = "relu",
        engine: Literal["compiled", "fit"] = "compiled",
        clusterer: BaseEstimator | None = None,
        unlabelled: Marker = "auto",
        n_jobs: int | None = None,
        progress: bool = True,
        random_state: RandomState = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.ensemble_size = ensemble_size
        self.epochs = epochs
        self.batch_size = batch_size
        self.supervised_batch_size = supervised_batch_size
        self.learning_rate = learning_rate
        self.decay = decay
        self.classification_weight = classification_weight
        self.reconstruction = reconstruction
        self.bottleneck_floor = bottleneck_floor
        self.widths = widths
        self.activation = activation
        self.engine = engine
        self.clusterer = clusterer
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(
        self,
        X: Rows,
        y: ArrayLike | None = None,
        *,
        column_weights: ArrayLike | None = None,
        callbacks: Sequence[object] = (),
    ) -> Self:
        """Train the ensemble (Algorithm 2) and cluster its embedding of X.

        `column_weights`, each in (0, 1], scale column j to [0, w_j] instead of the paper's [0, 1].
        With `engine="fit"`, Keras's `callbacks` go to every call of `Model.fit`.
        """
        self.check_parameters()
        if callbacks and self.engine != "fit":
            raise InputError('callbacks need engine="fit": the compiled engine has no Model.fit')
        with self._draft() as draft:
            X, draft.classes_, labels = validate_training(draft, X, y, self.unlabelled)
            draft.data_min_, draft.data_max_ = column_ranges(X, column_weights)
            draft._fit(X, labels, callbacks)
        return self

    fit_predict = FewLabelsEstimator.fit_predict  # ClusterMixin's would drop y

    def transform(self, X: Rows) -> np.ndarray:
        """The stacked embedding of new rows."""
        X = validate_new(self, X, [np.float64, np.float32])
        embedding = np.empty((len(X), self._n_features_out), dtype=np.float32)
        for rows in gen_batches(len(X), CHUNK_ROWS):
            embedding[rows] = self._embed(X[rows])
        return embedding

    def predict(self, X: Rows) -> np.ndarray:
        """The cluster of each new row."""
        return self.predict_cluster(X)

    def assign(self, X: Rows) -> Assignment:
        """Each new row's cluster, that cluster's class, and the members' mean belief in it."""
        X = validate_new(self, X, [np.float64, np.float32])
        parts = []
        for rows in gen_batches(len(X), CHUNK_ROWS):
            embedding = self._embed(X[rows])
            clusters = self.prototypes_.nearest(embedding)
            parts.append(self._classify(clusters, mean_softmax(self._networks(), embedding)))
        return Assignment(*map(np.concatenate, zip(*parts, strict=True)))

    def keras_model(self, member: int = 0) -> keras.Model:
        """A trained member as an ordinary Keras model: raw rows to [reconstruction, softmax]."""
        check_is_fitted(self, "weights_")
        from msaeclust.estimator.export import standalone_model

        return standalone_model(self._networks()[member], self.data_min_, self.data_max_)

    @property
    def widths_(self) -> list[Widths]:
        return [Widths.of(weights) for weights in self.weights_]

    def training_curves(self) -> dict[str, np.ndarray]:
        names = {"loss_all": "Loss on all rows", "loss_labelled": "Loss on labelled rows"}
        return {names[key]: loss.mean(axis=0) for key, loss in self.history_.items() if loss.size}

    def expected_seconds(self, n_rows: int, n_features: int, n_classes: int) -> float:
        return self._forecast(n_rows, n_features, n_classes).seconds(count_workers(self.n_jobs))

    def check_size(self, n_rows: int, n_features: int, n_classes: int, saved: bool = False) -> None:
        forecast = self._forecast(n_rows, n_features, n_classes)
        forecast.require_memory()
        if saved and (too_large := forecast.too_large_to_save()):
            raise InputError(too_large)

    def check_parameters(self) -> None:
        check_parameters(self.get_params(deep=False), RULES)

    def _settings(self) -> Settings:
        names = {field.name for field in fields(Settings)}
        return Settings(**{k: v for k, v in self.get_params(deep=False).items() if k in names})

    def _forecast(
        self, n_rows: int, n_features: int, n_classes: int, seed: int | None = None
    ) -> Forecast:
        """Of the members that `seed` gives. A generator as `random_state` is not drawn from."""
        if seed is None:
            seed = one_seed(self.random_state if isinstance(self.random_state, Integral) else 0)
        streams = member_streams(seed, self.ensemble_size)
        widths = [draw_widths(n_features, rng, self.bottleneck_floor) for rng in streams]
        if self.widths is not None:
            widths = [Widths(map(int, sizes)) for sizes in islice(cycle(self.widths), len(widths))]
        activation = activation_name(self.activation)
        members = [Architecture(n_features, sizes, n_classes, activation) for sizes in widths]
        n_steps = count_steps(n_rows, min(n_rows, 20 * n_classes), self._settings())
        k = min(count_clusters(self.n_clusters, n_classes), n_rows)
        return Forecast(members, n_rows, k, self.epochs, n_steps, self.engine == "fit")

    def _fit(self, X: np.ndarray, labels: np.ndarray, callbacks: Sequence[object]) -> None:
        k = count_clusters(self.n_clusters, len(self.classes_))
        if self.clusterer is not None:
            k = getattr(self.clusterer, "n_clusters", None) or 1
        if k > len(X):
            raise InputError(f"can't make n_clusters={k} clusters of n_samples={len(X)} rows")
        seed = one_seed(self.random_state)
        forecast = self._forecast(len(X), X.shape[1], len(self.classes_), seed)
        forecast.require_memory()
        if too_large := forecast.too_large_to_save():
            warnings.warn(too_large, stacklevel=3)
        self.activation_ = activation_name(self.activation)
        self.embedding_, members = multiresolution_strategy(
            unit_scale(X, self.data_min_, self.data_max_),
            labels,
            self.ensemble_size,
            seed,
            self._settings(),
            widths=self.widths,
            bottleneck_floor=self.bottleneck_floor,
            activation=self.activation_,
            engine=choose_engine(self.engine, self.n_jobs, self.progress, callbacks),
        )
        if not np.isfinite(self.embedding_).all():
            raise InputError("training diverged: lower learning_rate or classification_weight")
        self.weights_ = [member.network.weights for member in members]
        self.history_ = {
            "loss_all": np.array([member.loss_all for member in members]),
            "loss_labelled": np.array([member.loss_labelled for member in members]),
        }
        if self.clusterer is None:
            n_threads = forecast.kmeans_threads(count_workers(self.n_jobs))
            self.clusterer_ = best_kmeans(self.embedding_, k, seed, n_threads)
        else:
            self.clusterer_ = fit_clusterer(self.clusterer, self.embedding_, labels, seed)
        self.labels_, self.prototypes_ = clusters_of(self.clusterer_, self.embedding_)
        self._name_clusters_and_rows(labels)

    def _networks(self) -> list[Network]:
        return [Network.of(weights, self.activation_) for weights in self.weights_]

    def _embed(self, X: np.ndarray) -> np.ndarray:
        return juxtapose(self._networks(), unit_scale(X, self.data_min_, self.data_max_))

    def _name_clusters_and_rows(self, labels: np.ndarray) -> None:
        probabilities = mean_softmax(self._networks(), self.embedding_)
        k = max(self.labels_.max(), self.prototypes_.clusters.max()) + 1
        self.cluster_codes_, self.unreached_ = name_clusters(self.labels_, k, labels, probabilities)
        self.cluster_classes_ = self.class_names(self.cluster_codes_)
        _, codes, confidence = self._classify(self.labels_, probabilities)
        given = labels != UNLABELLED
        self.transduction_ = self.class_names(np.where(given, labels, codes))
        self.confidence_ = np.where(given, 1.0, confidence)

    def _classify(self, clusters: np.ndarray, probabilities: np.ndarray) -> Assignment:
        codes = self.cluster_codes_[clusters]
        belief = probabilities[np.arange(len(codes)), codes]
        return Assignment(clusters, codes, np.where(codes == UNLABELLED, np.nan, belief))

    @property
    def _n_features_out(self) -> int:
        return sum(widths.bottleneck for widths in self.widths_)

    def _export_state(self) -> dict[str, np.ndarray]:
        return self.history_ | {
            "activation": np.array([self.activation_]),
            "data_min": self.data_min_,
            "data_max": self.data_max_,
            "cluster_codes": self.cluster_codes_,
            "prototype_points": self.prototypes_.points,
            "prototype_clusters": self.prototypes_.clusters,
            **{
                f"member_{index}_{name}": array
                for index, network in enumerate(self._networks())
                for name, array in network.named_weights().items()
            },
        }

    def _restore_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.history_ = {name: arrays[name] for name in ("loss_all", "loss_labelled")}
        self.data_min_, self.data_max_ = arrays["data_min"], arrays["data_max"]
        self.cluster_codes_ = arrays["cluster_codes"]
        self.prototypes_ = Prototypes(arrays["prototype_points"], arrays["prototype_clusters"])
        self.activation_ = arrays["activation"].item() if "activation" in arrays else "relu"
        self.weights_ = [  # a model file keeps its arrays in order
            [array for name, array in arrays.items() if name.startswith(f"member_{index}_")]
            for index in range(len(self.history_["loss_all"]))
        ]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
