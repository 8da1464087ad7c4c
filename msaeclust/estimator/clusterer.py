"""MSAEClust as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabels.estimator import Assignment, FewLabelsEstimator
from fewlabels.labels import UNLABELLED, encode_labels
from msaeclust.engine.stacks import core_seconds, count_steps, plan_stacks
from msaeclust.engine.workers import Engine, count_workers, train_members
from msaeclust.estimator.parameters import check_parameters, count_clusters, one_seed
from msaeclust.estimator.partition import Prototypes, clusters_of, fit_clusterer, name_clusters
from msaeclust.kmeans import best_kmeans
from msaeclust.member import WEIGHT_NAMES, Reduction, Settings, Shape, Widths
from msaeclust.multiresolution import draw_members, draw_widths, juxtapose, mean_softmax, unit_scale

CHUNK_ROWS = 8192
START_SECONDS = 7.0  # for each worker to load TensorFlow and compile
FIT_CALL_SECONDS, FIT_STEP_SECONDS = 0.1, 1e-3  # of Model.fit, for forecasts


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
    widths : (first layer, bottleneck) sizes to use in turn, instead of drawing them.
    engine : "compiled", or "fit", which takes the same steps far more slowly with `Model.fit`.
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
    widths_, weights_ : each member's layer sizes, and its kernels and biases.
    history_ : "loss_all" and "loss_labelled", each members x epochs.
    """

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
        widths: Sequence[tuple[int, int]] | None = None,
        engine: Engine = "compiled",
        clusterer: Any = None,
        unlabelled: Any = "auto",
        n_jobs: int | None = None,
        progress: bool = True,
        random_state: Any = 0,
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
        self.engine = engine
        self.clusterer = clusterer
        self.unlabelled = unlabelled
        self.n_jobs = n_jobs
        self.progress = progress
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train the ensemble (Algorithm 2) and cluster its embedding of X."""
        self.check_parameters()
        X = validate_data(self, X, dtype=np.float64)
        classes, labels = encode_labels(y, len(X), self.unlabelled)
        k = count_clusters(self.n_clusters, len(classes))
        if self.clusterer is not None:
            k = getattr(self.clusterer, "n_clusters", None) or 1
        if k > len(X):
            raise ValueError(f"can't make n_clusters={k} clusters of n_samples={len(X)} rows")
        seed = one_seed(self.random_state)

        low, high = X.min(axis=0), X.max(axis=0)
        X = unit_scale(X, low, high)
        sizes = (self.ensemble_size, self.epochs)
        members = draw_members(X.shape[1], labels, *sizes, seed, self.widths, self.bottleneck_floor)
        options = (self.engine, self.n_jobs, self.progress)
        trained = train_members(X, members, self._settings(), *options)
        ensemble = [member.weights for member in trained]
        embedding = juxtapose(ensemble, X)
        if not np.isfinite(embedding).all():
            raise ValueError("training diverged: lower learning_rate or classification_weight")

        if self.clusterer is None:
            self.clusterer_ = best_kmeans(embedding, k, seed, count_workers(self.n_jobs))
        else:
            self.clusterer_ = fit_clusterer(self.clusterer, embedding, labels, seed)
        self.labels_, self.prototypes_ = clusters_of(self.clusterer_, embedding)
        self.data_min_, self.data_max_, self.weights_ = low, high, ensemble
        self.classes_, self.embedding_ = classes, embedding
        self.history_ = {
            "loss_all": np.array([member.loss_all for member in trained]),
            "loss_labelled": np.array([member.loss_labelled for member in trained]),
        }
        self._name_clusters_and_rows(labels)
        return self

    fit_predict = FewLabelsEstimator.fit_predict  # ClusterMixin's would drop y

    def transform(self, X: Any) -> np.ndarray:
        """The stacked embedding of new rows."""
        X = self._validate_new(X)
        embedding = np.empty((len(X), self._n_features_out), dtype=np.float32)
        for rows in gen_batches(len(X), CHUNK_ROWS):
            embedding[rows] = self._embed(X[rows])
        return embedding

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each new row."""
        return self.predict_cluster(X)

    def assign(self, X: Any) -> Assignment:
        """Each new row's cluster, that cluster's class, and the members' mean belief in it."""
        X = self._validate_new(X)
        parts = []
        for rows in gen_batches(len(X), CHUNK_ROWS):
            embedding = self._embed(X[rows])
            clusters = self.prototypes_.nearest(embedding)
            parts.append(self._classify(clusters, mean_softmax(self.weights_, embedding)))
        return Assignment(*map(np.concatenate, zip(*parts, strict=True)))

    def keras_model(self, member: int = 0) -> Any:
        """A trained member as an ordinary Keras model: raw rows to [reconstruction, softmax]."""
        check_is_fitted(self, "weights_")
        from msaeclust.estimator.export import standalone_model

        return standalone_model(self.weights_[member], self.data_min_, self.data_max_)

    @property
    def widths_(self) -> list[Widths]:
        return [Widths(*weights[2].shape) for weights in self.weights_]

    def training_curves(self) -> dict[str, np.ndarray]:
        names = {"loss_all": "Loss on all rows", "loss_labelled": "Loss on labelled rows"}
        return {names[key]: loss.mean(axis=0) for key, loss in self.history_.items() if loss.size}

    def expected_seconds(self, n_rows: int, n_features: int, n_classes: int) -> float:
        rng = np.random.default_rng(0)
        widths = (draw_widths(n_features, rng) for _ in range(self.ensemble_size))
        shapes = [Shape(n_features, *pair, n_classes) for pair in widths]
        n_steps = count_steps(n_rows, min(n_rows, 20 * n_classes), self._settings())
        stacks = plan_stacks(shapes, n_steps)
        seconds, n_jobs = core_seconds(stacks, n_steps), len(stacks)
        if self.engine == "fit":
            a_member = 2 * self.epochs * FIT_CALL_SECONDS + n_steps * FIT_STEP_SECONDS
            seconds, n_jobs = seconds + len(shapes) * a_member, len(shapes)
        return START_SECONDS + seconds / min(count_workers(self.n_jobs), n_jobs)

    def check_parameters(self) -> None:
        check_parameters(self.get_params(deep=False))

    def _settings(self) -> Settings:
        names = {field.name for field in fields(Settings)}
        return Settings(**{k: v for k, v in self.get_params(deep=False).items() if k in names})

    def _validate_new(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "weights_")
        return validate_data(self, X, dtype=[np.float64, np.float32], reset=False)

    def _embed(self, X: np.ndarray) -> np.ndarray:
        return juxtapose(self.weights_, unit_scale(X, self.data_min_, self.data_max_))

    def _name_clusters_and_rows(self, labels: np.ndarray) -> None:
        probabilities = mean_softmax(self.weights_, self.embedding_)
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
            "data_min": self.data_min_,
            "data_max": self.data_max_,
            "cluster_codes": self.cluster_codes_,
            "prototype_points": self.prototypes_.points,
            "prototype_clusters": self.prototypes_.clusters,
            **{
                f"member_{index}_{name}": array
                for index, weights in enumerate(self.weights_)
                for name, array in zip(WEIGHT_NAMES, weights, strict=True)
            },
        }

    def _restore_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.history_ = {name: arrays[name] for name in ("loss_all", "loss_labelled")}
        self.data_min_, self.data_max_ = arrays["data_min"], arrays["data_max"]
        self.cluster_codes_ = arrays["cluster_codes"]
        self.prototypes_ = Prototypes(arrays["prototype_points"], arrays["prototype_clusters"])
        self.weights_ = [
            [arrays[f"member_{index}_{name}"] for name in WEIGHT_NAMES]
            for index in range(len(self.history_["loss_all"]))
        ]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
