"""A worker's side of `processes`: load Keras, then answer calls until the caller is gone."""

import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import IO

from fewlabels.errors import InputError
from msaeclust.engine.environment import HIDDEN, HIDING_FAILED
from msaeclust.engine.loading import load_keras

type Request = tuple[Callable[..., object], tuple[object, ...], bool]


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to handle
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the libraries print goes to the log
    gc.disable()  # what they load lasts for good, so searching it for garbage is waste
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    failure = _attempt(_load_keras)[1]
    gc.freeze()
    gc.enable()
    while True:
        _answer(pickle.loads(requests.get()), replies, failure)


def _listen(requests: SimpleQueue[bytes]) -> None:
    """The input closes when the caller ends, however it ends. That ends this process too."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def _load_keras() -> None:
    hidden = os.environ.get(HIDDEN, "").split()
    try:
        load_keras(hidden)
    except Exception:
        if not hidden:
            raise
        print(HIDING_FAILED, file=sys.stderr, flush=True)  # the caller tries again without
        os._exit(1)
    import keras

    from msaeclust.engine.backend import make_gpu_exact

    keras.config.set_floatx("float32")  # whatever the user's keras.json says
    make_gpu_exact()


def _answer(request: Request, replies: IO[bytes], failure: Exception | None) -> None:
    def send(reply: object) -> None:
        pickle.dump(reply, replies, protocol=5)
        replies.flush()

    function, arguments, reports_steps = request
    if reports_steps:
        arguments += (partial(send, None),)
    send((None, failure) if failure else _attempt(function, *arguments))


def _attempt(
    function: Callable[..., object], *arguments: object
) -> tuple[object, Exception | None]:
    """The result, or an error that the caller can unpickle without loading a backend."""
    try:
        return function(*arguments), None
    except InputError as error:
        return None, error
    except Exception as error:
        text = traceback.format_exc()
        if isinstance(error, MemoryError) or "resourceexhausted" in text.replace("_", "").lower():
            return None, MemoryError(text)
        return None, RuntimeError(f"In a training process:\n{text}")


if __name__ == "__main__":
    serve()
