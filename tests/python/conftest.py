"""The tests of the installed package. Those for a library or a GPU that is missing are skipped."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest


@dataclass
class Place:
    """One library on one device."""

    name: str
    module: Any
    put: Any
    get: Any


def torch_place(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return torch, lambda a: torch.tensor(np.array(a), device=device), lambda a: a.cpu().numpy()


def jax_place(device):
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    try:
        where = jax.devices(device)[0]
    except RuntimeError:
        pytest.skip("there is no GPU")
    return jax, lambda a: jax.device_put(np.array(a), where), np.asarray


def cupy_place(_):
    cupy = pytest.importorskip("cupy")
    return cupy, cupy.array, cupy.asnumpy


@pytest.fixture(params=["numpy-cpu", "torch-cpu", "torch-cuda", "cupy-cuda", "jax-cpu", "jax-cuda"])
def place(request):
    name, device = request.param.split("-")
    makers = {"torch": torch_place, "jax": jax_place, "cupy": cupy_place}
    return Place(name, *(makers[name](device) if name in makers else (np, np.array, np.asarray)))


@pytest.fixture
def draw():
    """Seeded Gaussian arrays, or well-conditioned covariances."""
    random = np.random.default_rng(2027)

    def make(*shape, dtype="float64", covariance=False):
        a = random.normal(size=shape) + (
            1j * random.normal(size=shape) if "complex" in dtype else 0
        )
        if covariance:
            a = a @ a.swapaxes(-1, -2).conj() / shape[-1] + np.eye(shape[-1])
        return a.astype(dtype)

    return make
