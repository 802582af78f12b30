"""Makes Python's GPU libraries leave their PTX, with source lines, where fpmap finds it.

`fpmap record` and `fpmap exec` put this file's folder first on PYTHONPATH, so Python runs it at
start-up. It imports no library itself: each is adjusted just after the program imports it. What an
environment variable can do is done in python.c; this is for what has no such switch.

CuPy and Numba hand the driver a cubin. Each still does so, and the PTX that the cubin was
assembled from is saved under the cubin's SHA-256, which replay/cuda/cubin.c looks up.

A library that lacks a function named here is left as it is. Its kernels then have no PTX, which
fpmap reports.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.machinery
import importlib.util
import os
import sys
import warnings
from types import FrameType, ModuleType

TYPE_CHECKING = False  # importing typing would slow the start of every Python process
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    Function = Callable[..., Any]

PTX_FOLDER = os.environ.get("FPMAP_PYTHON_PTX", "")
XLA_FLAGS = os.environ.get("FPMAP_PYTHON_XLA_FLAGS", "").split()
RECORDING = "FPMAP_PYTHON_RECORDING" in os.environ


def around(owner: object, name: str) -> Callable[[Function], None]:
    """A decorator whose function replaces owner.name, and gets the original as first argument."""
    original = getattr(owner, name)

    def replace(function: Function) -> None:
        @functools.wraps(original)
        def replacement(*args: Any, **kwargs: Any) -> Any:
            return function(original, *args, **kwargs)

        setattr(owner, name, replacement)

    return replace


def path_for(contents: bytes, suffix: str) -> str:
    """Libraries differ in how many of a cubin's final NULs they keep, so those do not count."""
    return os.path.join(PTX_FOLDER, hashlib.sha256(contents.rstrip(b"\0")).hexdigest() + suffix)


def save(path: str, contents: bytes) -> None:
    """Other processes and threads see the whole file or none."""
    partial = f"{path}.{os.urandom(8).hex()}"
    with open(partial, "wb") as file:
        file.write(contents)
    os.replace(partial, path)


def locate_source(source: str) -> tuple[str, int]:
    """The file and line where a CUDA source begins: in a calling script, or else in a copy."""
    frame: FrameType | None = sys._getframe()
    while frame and source.strip():
        path = os.path.abspath(frame.f_code.co_filename)
        with contextlib.suppress(OSError, UnicodeError), open(path, encoding="utf-8") as file:
            text = file.read()
            if text.count(source) == 1:
                return path, text.count("\n", 0, text.index(source)) + 1
        frame = frame.f_back
    path = path_for(source.encode(), ".cu")
    save(path, source.encode())
    return path, 1


def adjust_cupy_compiler(compiler: ModuleType) -> None:
    @around(compiler, "_compile_with_cache_cuda")
    def add_lines(build: Function, source: str, options: Any, *args: Any, **kwargs: Any) -> Any:
        """The option is part of CuPy's cache key, so no cubin from a plain run is reused."""
        with contextlib.suppress(OSError):
            path, line = locate_source(source)
            quoted = path.replace("\\", "\\\\").replace('"', '\\"')
            source = f'#line {line} "{quoted}"\n{source}'
        if not {"-lineinfo", "--generate-line-info", "-G", "--device-debug"} & set(options):
            options = (*options, "-lineinfo")
        return build(source, options, *args, **kwargs)

    @around(compiler._NVRTCProgram, "compile")
    def save_ptx(build: Function, program: Any, *args: Any, **kwargs: Any) -> Any:
        result = build(program, *args, **kwargs)
        with contextlib.suppress(Exception):
            if program.method == "cubin":
                save(path_for(result[0], ".ptx"), compiler.nvrtc.getPTX(program.ptr))
        return result


def adjust_cupy(cupy: ModuleType) -> None:
    """The driver knows where each array of its own pool ends, and not those of CuPy's."""
    if RECORDING:
        cupy.cuda.set_allocator(cupy.cuda.malloc_async)


def adjust_numba_dispatcher(dispatcher: ModuleType) -> None:
    @around(dispatcher.CUDADispatcher, "__init__")
    def add_lines(
        init: Function, self: Any, py_func: Any, targetoptions: Any, *args: Any, **kwargs: Any
    ) -> None:
        if not targetoptions.get("debug"):
            targetoptions = {**targetoptions, "lineinfo": True}
        init(self, py_func, targetoptions, *args, **kwargs)


def adjust_numba_linker(driver: ModuleType) -> None:
    @around(driver._Linker, "__init__")
    def keep_lines(init: Function, linker: Any, *args: Any, **kwargs: Any) -> None:
        init(linker, *args, **kwargs)
        linker.lineinfo = True


def adjust_numba_codegen(codegen: ModuleType) -> None:
    @around(codegen.CUDACodeLibrary, "get_cubin")
    def save_ptx(link: Function, library: Any, cc: Any = None) -> Any:
        """A cubin from Numba's disk cache is linked again, so that one compiler makes both."""
        cached = bool(library._cubin_cache)
        cubin = link(library, cc)
        with contextlib.suppress(Exception):
            if not os.path.exists(path_for(getattr(cubin, "code", cubin), ".ptx")):
                if cached:
                    library._cubin_cache.clear()
                    cubin = link(library, cc)
                has_lto = getattr(library, "_lto", False)
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # that libraries of machine code are left out
                    ptx = library.get_lto_ptx(cc) if has_lto else library.get_asm_str(cc)
                save(path_for(getattr(cubin, "code", cubin), ".ptx"), ptx.encode())
        return cubin


def adjust_jax(bridge: ModuleType) -> None:
    @around(bridge, "backends")
    def restore_flags(start: Function) -> Any:
        """Many scripts assign to XLA_FLAGS, which drops the flags that fpmap put there."""
        flags = os.environ.get("XLA_FLAGS", "").split()
        named = {flag.partition("=")[0] for flag in flags}
        lost = [flag for flag in XLA_FLAGS if flag.partition("=")[0] not in named]
        if lost and all(flag.startswith("-") for flag in flags[:1]):
            os.environ["XLA_FLAGS"] = " ".join([*lost, os.environ.get("XLA_FLAGS", "")])
        return start()


def adjust_inductor(compile_fx: ModuleType) -> None:
    """A launch inside a CUDA graph cannot be recorded, so mode="reduce-overhead" makes none."""
    if RECORDING:

        @around(compile_fx, "cudagraphify")
        def run_directly(_: Function, model: Function, *args: Any, **kwargs: Any) -> Function:
            return lambda inputs: model(inputs)


def mark_trials(autotuner: type, method: str) -> None:
    """Tells the recorder which launches are an autotuner's, since none of those is typical."""
    if RECORDING:

        @around(autotuner, method)
        def run_trial(bench: Function, *args: Any, **kwargs: Any) -> Any:
            import ctypes

            try:
                mark = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).fpmap_mark_trials
            except (KeyError, OSError, AttributeError):  # the recorder is not in this process
                return bench(*args, **kwargs)
            mark(1)
            try:
                return bench(*args, **kwargs)
            finally:
                mark(0)


def adjust_triton_autotuner(autotuner: ModuleType) -> None:
    mark_trials(autotuner.Autotuner, "_bench")


def adjust_inductor_autotuner(heuristics: ModuleType) -> None:
    mark_trials(heuristics.CachingAutotuner, "bench")


ADJUSTMENTS = {
    "cupy": adjust_cupy,
    "cupy.cuda.compiler": adjust_cupy_compiler,
    "jax._src.xla_bridge": adjust_jax,
    "numba.cuda.codegen": adjust_numba_codegen,
    "numba.cuda.cudadrv.driver": adjust_numba_linker,
    "numba.cuda.dispatcher": adjust_numba_dispatcher,
    "torch._inductor.compile_fx": adjust_inductor,
    "torch._inductor.runtime.triton_heuristics": adjust_inductor_autotuner,
    "triton.runtime.autotuner": adjust_triton_autotuner,
}


class AdjustingFinder:
    """Lets the other finders find a module, and has its loader make the adjustment afterwards."""

    def __init__(self) -> None:
        self.finding: set[str] = set()  # numba-cuda's finder asks every finder in its turn

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in ADJUSTMENTS or name in self.finding:
            return None
        self.finding.add(name)
        try:
            finders = (finder for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)
        finally:
            self.finding.discard(name)
        if spec and isinstance(spec.loader, importlib.machinery.SourceFileLoader):

            @around(spec.loader, "exec_module")
            def adjust(execute: Function, module: ModuleType) -> None:
                execute(module)
                with contextlib.suppress(AttributeError):
                    ADJUSTMENTS[name](module)

        return spec


def run_hidden_sitecustomize() -> None:
    """Python imports only the first module of this name, and the user may have another."""
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


if PTX_FOLDER:
    sys.meta_path.insert(0, AdjustingFinder())
run_hidden_sitecustomize()
