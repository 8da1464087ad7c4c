"""The settings of a whole process that a fit's workers start with."""

import os

WORKER_BYTES = 500e6  # of its own, once it has compiled
WORKER_ADDRESSES = 2e9  # with the libraries' files, as `ulimit -v` counts
NARROW = 128  # features

QUIET = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"}
# These networks are too small to share among threads: XLA is nearly twice as efficient with one.
ONE_THREAD = dict.fromkeys(
    ["TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "PJRT_NPROC", "OMP_NUM_THREADS"], "1"
) | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
ON_A_GPU = {
    "NVIDIA_TF32_OVERRIDE": "0",  # true float32, with `backend.make_gpu_exact`
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",  # take the card's memory only as it is needed
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}
# XLA ends a process on a flag that it doesn't know, and we then do without. So they stay few.
# Turning YNNPACK off gains a tenth of a step at some widths only, and compiles a quarter slower.
XLA_FLAGS = [
    "--xla_backend_optimization_level=1",  # LLVM's higher levels cost short loops a fifth
    "--xla_gpu_deterministic_ops=true",  # one seed, one result
]
# Keras and TensorFlow load these if they are installed, which is two fifths of a worker's start.
UNUSED_MODULES = ["pandas", "sklearn", "matplotlib", "IPython", "h5py", "PIL", "scipy", "jax"]
BACKENDS_MODULES = {"tensorflow": [], "jax": ["scipy", "jax"]}
HIDDEN, HIDING_FAILED = "MSAECLUST_HIDDEN_MODULES", "Keras can't load without the hidden modules"
USERS_CHOICES = ("KERAS_BACKEND", "KERAS_HOME", "CUDA_VISIBLE_DEVICES")  # a change restarts workers


def worker_environment(n_features: int) -> dict[str, str]:
    chosen = {name: os.environ[name] for name in USERS_CHOICES if name in os.environ}
    chosen["XLA_FLAGS"] = " ".join([*XLA_FLAGS, os.environ.get("XLA_FLAGS", "")])
    needed = BACKENDS_MODULES.get(chosen.get("KERAS_BACKEND", "tensorflow"), UNUSED_MODULES)
    chosen[HIDDEN] = " ".join(name for name in UNUSED_MODULES if name not in needed)
    # TensorFlow's matrix product is oneDNN's. On narrow layers Eigen's own is a quarter faster.
    chosen["TENSORFLOW_USE_CUSTOM_CONTRACTION_KERNEL"] = str(n_features > NARROW).lower()
    return QUIET | ONE_THREAD | ON_A_GPU | chosen


def drop_failed_tuning(log: str) -> bool:
    """Do without the flags or the hiding that an ended worker's log blames. Was there any?"""
    if HIDING_FAILED in log and UNUSED_MODULES:
        UNUSED_MODULES.clear()
        return True
    complaints = "".join(line for line in log.splitlines() if "Unknown flag" in line)
    unknown = [flag for flag in XLA_FLAGS if flag in complaints]
    for flag in unknown:
        XLA_FLAGS.remove(flag)
    return bool(unknown)
