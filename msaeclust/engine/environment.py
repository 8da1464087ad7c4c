"""The settings of a whole process that a fit's workers start with."""

import os

NARROW = 128  # features

QUIET = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"}
# These networks are too small to share among threads: XLA is nearly twice as efficient with one.
ONE_THREAD = dict.fromkeys(
    ["TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "PJRT_NPROC", "OMP_NUM_THREADS"], "1"
) | {"OPENBLAS_NUM_THREADS": "1"}
ON_A_GPU = {
    "NVIDIA_TF32_OVERRIDE": "0",  # true float32, with `backend.make_gpu_exact`
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",  # take the card's memory only as it is needed
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}
# XLA ends a process on a flag that it doesn't know, and we then do without. So they stay few.
XLA_FLAGS = [
    "--xla_backend_optimization_level=1",  # LLVM's higher levels cost short loops a fifth
    "--xla_gpu_deterministic_ops=true",  # one seed, one result
]
USERS_CHOICES = ("KERAS_BACKEND", "KERAS_HOME", "CUDA_VISIBLE_DEVICES")  # a change restarts workers


def worker_environment(n_features: int) -> dict[str, str]:
    chosen = {name: os.environ[name] for name in USERS_CHOICES if name in os.environ}
    chosen["XLA_FLAGS"] = " ".join([*XLA_FLAGS, os.environ.get("XLA_FLAGS", "")])
    # TensorFlow's matrix product is oneDNN's. On narrow layers Eigen's own is a quarter faster.
    chosen["TENSORFLOW_USE_CUSTOM_CONTRACTION_KERNEL"] = str(n_features > NARROW).lower()
    return QUIET | ONE_THREAD | ON_A_GPU | chosen


def drop_unknown_flags(log: str) -> bool:
    """Do without those of our flags that an ended worker's log calls unknown. Were there any?"""
    complaints = "".join(line for line in log.splitlines() if "Unknown flag" in line)
    unknown = [flag for flag in XLA_FLAGS if flag in complaints]
    for flag in unknown:
        XLA_FLAGS.remove(flag)
    return bool(unknown)
