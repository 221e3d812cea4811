"""What is particular to PyTorch, CuPy and JAX."""

import sys
import threading

import numpy as np
import pytest
import sprat
from numpy.testing import assert_allclose


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def torch_gpu(torch):
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return torch


def test_a_tensor_that_requires_gradients_is_refused(torch):
    with pytest.raises(ValueError, match="requires gradients"):
        sprat.linalg.solve(torch.eye(2), torch.ones(2, requires_grad=True))


@pytest.mark.filterwarnings("ignore")
def test_tracing_by_pytorch_is_refused(torch):
    proxies = pytest.importorskip("torch.fx.experimental.proxy_tensor")
    constant = torch.eye(2)
    for function in (lambda a: sprat.linalg.inv(a), lambda a: a + sprat.linalg.inv(constant)):
        if hasattr(torch.jit, "trace"):  # Recent versions have dropped it.
            with pytest.raises(TypeError, match="cannot be traced"):
                torch.jit.trace(function, torch.eye(2))
        with pytest.raises(TypeError, match="cannot be traced"):
            proxies.make_fx(function)(torch.eye(2))
        if hasattr(proxies, "PreDispatchTorchFunctionMode"):
            with pytest.raises(TypeError, match="cannot be traced"):
                proxies.make_fx(function, pre_dispatch=True)(torch.eye(2))


@pytest.mark.filterwarnings("ignore")
def test_a_tangent_is_refused_but_a_tensor_beside_it_is_not(torch):
    from torch.autograd import forward_ad

    with forward_ad.dual_level():
        dual = forward_ad.make_dual(torch.eye(2), torch.eye(2))
        with pytest.raises(ValueError, match="tangent"):
            sprat.multiply(torch.eye(2), dual)
        assert sprat.invert(dual.detach()).x.tolist() == [[1, 0], [0, 1]]


def test_pytorchs_function_transforms_are_refused(torch):
    func = pytest.importorskip("torch.func")
    for transform in (func.vmap, func.jacrev, func.jacfwd, func.functionalize):
        with pytest.raises(TypeError, match="cannot be transformed"):
            transform(sprat.linalg.inv)(torch.ones(3, 2, 2))


def test_tensors_without_data_are_refused(torch):
    from torch._subclasses.fake_tensor import FakeTensorMode

    real, mode = torch.eye(2), FakeTensorMode()
    with pytest.raises(TypeError, match="FakeTensor"):
        sprat.invert(mode.from_tensor(real))
    with pytest.raises(TypeError, match="fake mode"), mode:
        sprat.invert(real)
    with pytest.raises((ValueError, RuntimeError), match="data|torage|Zero"):
        sprat.invert(torch._efficientzerotensor((2, 2)))


@pytest.mark.filterwarnings("ignore")
def test_a_masked_tensor_is_refused_but_a_plain_subclass_is_not(torch):
    class Labelled(torch.Tensor):
        pass

    with pytest.raises(TypeError, match="MaskedTensor"):
        sprat.invert(torch.masked.masked_tensor(torch.eye(2), torch.eye(2) > 0))
    for a in (torch.eye(2).as_subclass(Labelled), torch.nn.Parameter(torch.eye(2), False)):
        assert sprat.invert(a).x.tolist() == [[1, 0], [0, 1]]


@pytest.mark.filterwarnings("ignore")
def test_a_compiled_function_follows_its_input(torch):
    if not hasattr(torch, "compile"):
        pytest.skip("this PyTorch has no compiler")
    compiled = torch.compile(lambda a: sprat.linalg.inv(2 * a) + 1, backend="aot_eager")
    assert [compiled(torch.eye(2) * scale)[0, 0].item() for scale in (1, 2)] == [1.5, 1.25]


def test_sparse_and_meta_tensors_are_refused(torch):
    with pytest.raises(TypeError, match="sparse"):
        sprat.invert(torch.eye(2).to_sparse())
    with pytest.raises(ValueError, match="meta"):
        sprat.invert(torch.eye(2, device="meta"))


def test_lazy_conjugation_and_negation_are_not_lost(torch):
    a = torch.tensor([[2j]])
    assert sprat.invert(a.conj()).x.item() == 0.5j
    assert sprat.invert(a.conj().imag).x.item() == -0.5


def test_tensors_on_different_devices_are_refused(torch_gpu):
    with pytest.raises(ValueError, match="different devices"):
        sprat.multiply(torch_gpu.eye(2), torch_gpu.eye(2, device="cuda"))
    with pytest.raises(ValueError, match="host arrays"):
        sprat.Pipeline("invert", (2, 2)).submit(torch_gpu.ones(1, 2, 2, device="cuda"))
    assert sprat.invert(torch_gpu.eye(2).pin_memory()).x.tolist() == [[1, 0], [0, 1]]


def test_a_call_takes_its_place_in_pytorchs_current_stream(torch_gpu):
    torch = torch_gpu
    a = torch.eye(3, device="cuda").repeat(4000, 1, 1)
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for cycles in (0, 400_000_000):  # The first round loads the kernels.
            torch.cuda._sleep(cycles)
            total = sprat.invert(a.mul_(2)).x.sum()
            assert cycles == 0 or not stream.query()
            stream.synchronize()
    assert total.item() == 3000


def test_a_call_can_be_captured_in_pytorchs_graph(torch_gpu):
    a = torch_gpu.eye(12, device="cuda")
    sprat.eigvalsh(a)
    graph = torch_gpu.cuda.CUDAGraph()
    with torch_gpu.cuda.graph(graph):
        values = sprat.eigvalsh(a).values
    a.mul_(3)
    graph.replay()
    assert values.tolist() == [3] * 12


def test_a_call_takes_its_place_in_cupys_current_stream():
    cupy = pytest.importorskip("cupy")
    source = """extern "C" __global__ void wait(long long cycles) {
        for (long long start = clock64(); clock64() - start < cycles;) {}
    }"""
    wait = cupy.RawKernel(source, "wait")
    a = cupy.tile(cupy.eye(3), (4000, 1, 1))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        for cycles in (0, 400_000_000):
            wait((1,), (1,), (np.int64(cycles),))
            a *= 2
            total = sprat.invert(a[::-1]).x.sum()
            assert cycles == 0 or not stream.done
            stream.synchronize()
    assert total.item() == 3000


def test_a_call_is_ordered_with_jaxs_own_streams():
    jax = pytest.importorskip("jax")
    xp = jax.numpy
    slowly = jax.jit(lambda a: jax.lax.fori_loop(0, 2000, lambda _, x: xp.cos(x) * 0 + x + 1, a))
    a = slowly(xp.zeros((4000, 3, 3))) * xp.eye(3)
    assert_allclose(sprat.invert(a).x.sum(), 6, rtol=1e-3)
    assert sprat.log_determinant(a[0]).sign == 1
    assert xp.zeros((), a.dtype) == 0


def test_tracing_by_jax_is_refused():
    jax = pytest.importorskip("jax")
    with pytest.raises(TypeError, match="cannot be traced"):
        jax.grad(lambda a: sprat.invert(a).x.sum())(jax.numpy.eye(2))
    constant = jax.numpy.eye(2)
    with pytest.raises(TypeError, match="cannot be traced"):
        jax.jit(lambda a: a + sprat.invert(constant).x)(constant)


@pytest.fixture
def set_x64():
    config = pytest.importorskip("jax").config
    usual = config.jax_enable_x64
    yield lambda is_on: config.update("jax_enable_x64", is_on)
    config.update("jax_enable_x64", usual)


def test_each_call_follows_jaxs_x64_setting(set_x64):
    xp = pytest.importorskip("jax.numpy")
    set_x64(True)
    wide, whole = xp.tile(xp.eye(3) * 4, (4000, 1, 1)), xp.eye(3, dtype="int32")
    for is_on in (True, False, True):
        set_x64(is_on)
        assert sprat.invert(whole).x.dtype == ("float64" if is_on else "float32")
        if is_on:
            assert np.asarray(sprat.invert(wide).x)[-1, 0, 0] == 0.25
        else:
            with pytest.raises(TypeError, match="jax_enable_x64"):
                sprat.invert(wide)


def test_other_threads_run_during_a_call(draw):
    a = np.broadcast_to(draw(64, 64), (200, 64, 64))
    events = []
    call = threading.Thread(target=lambda: events.append(sprat.svd(a)))
    usual = sys.getswitchinterval()
    sys.setswitchinterval(100)  # So only the call can hand the GIL back.
    try:
        call.start()
        events.append("ran")
        call.join()
    finally:
        sys.setswitchinterval(usual)
    assert events[0] == "ran"
