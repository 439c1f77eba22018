"""Numba decorators that compile cheaply, and keep the result in a cache that cannot go stale.

Every use of Numba's private parts is in this file. On a Numba that lacks one of them, the same
code runs, but it takes longer to compile or is compiled on every run.
"""

import contextlib
import functools
import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.compiler import Compiler
from numba.extending import intrinsic

from .code_cache import cache_root, entry_folder, fingerprint, make_room, mark_used

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code never allocates, so it can do without Numba's costly reference counts.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Numba's settings that change the machine code.
_SETTINGS = ("OPT", "BOUNDSCHECK", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
# The passes for array expressions and for closures, neither of which compiled code has.
_IDLE_PASSES = ("nopython_rewrites", "inline_closure_likes")
_numba: Any = numba  # Its type stubs lack the options used here.


class _NeedsCompiler(ImportError, ValueError):
    """As a `ValueError`, it is a fault that the command explains in one line."""


if _numba.config.DISABLE_JIT:
    raise _NeedsCompiler("thirtyone's engine runs only when compiled; unset NUMBA_DISABLE_JIT")

int64 = cast(Callable[[Any], int], np.int64)
"""A conversion to 64 bits, which a type checker takes for a plain `int`."""
primitive = cast(Callable[[Callable[..., Any]], Callable[..., Any]], intrinsic)
"""For a kernel in LLVM's terms. From types, it gives a signature and what writes its code."""


def compiled(function: F, source_file: str | None = None) -> F:
    """Compile an entry point on its first call from Python, and keep the result on disk.

    A closure's values are compiled in, so it is kept only with a `source_file` that fixes them.
    """
    dispatcher = _numba.njit(nogil=True, pipeline_class=_EntryCompiler, **_OPTIONS)(function)
    file = source_file if function.__closure__ else function.__code__.co_filename
    source = file and fingerprint(file)
    if source and (root := cache_root()):
        dispatcher._cache = _SharedCache(function, source, root)  # As `enable_caching` does.
    return cast(F, dispatcher)


def kernel(function: F) -> F:
    """Compile a function that only other compiled code may call. Its integers have 64 bits."""
    return _kernel(function, forceinline=False)


def inlined(function: F) -> F:
    """A kernel that is copied into its callers, which makes them faster."""
    return _kernel(function, forceinline=True)


def _kernel(function: F, forceinline: bool) -> F:
    fingerprint(function.__code__.co_filename)  # So that a later edit to the file is noticed.
    dispatcher = _numba.njit(
        no_cpython_wrapper=True, forceinline=forceinline, pipeline_class=_KernelCompiler, **_OPTIONS
    )(function)
    if resolve := getattr(dispatcher, "get_call_template", None):
        dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(_widened, args)), kws)
    return cast(F, dispatcher)


def _widened(kind: Any) -> Any:
    """Numba would compile a kernel anew for each constant, and each width, that it is given."""
    kind = _numba.types.unliteral(kind)
    return _numba.int64 if isinstance(kind, _numba.types.Integer) and kind.signed else kind


class _LeanCompiler(Compiler):
    """Numba optimises a function three times, then again in each caller. Here it is done once."""

    def define_pipelines(self) -> Any:
        pipelines: Any = super().define_pipelines()
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            for each in pipelines:
                each.passes = [step for step in each.passes if step[0].name() not in _IDLE_PASSES]
            state: Any = self.state
            codegen = state.targetctx.codegen()
            library = codegen.create_library(state.func_id.func_qualname)
            library._optimize_functions = _skip
            self.finish_with(library, codegen)
            state.library = library
        return pipelines

    def finish_with(self, library: Any, codegen: Any) -> None:
        """Choose the library's last steps, which follow the linking of its callees."""
        raise NotImplementedError


class _EntryCompiler(_LeanCompiler):
    def finish_with(self, library: Any, codegen: Any) -> None:
        passes, builder = codegen._module_pass_manager()
        library._optimize_final_module = functools.partial(
            passes.run, library._final_module, builder
        )
        library.enable_object_caching()

    def compile_extra(self, func: Any) -> Any:
        """Compiling makes millions of objects, which the collector would scan again and again."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if collecting:
                gc.enable()


class _KernelCompiler(_LeanCompiler):
    def finish_with(self, library: Any, codegen: Any) -> None:
        """Stop at LLVM's intermediate code, which each entry point links in and optimises."""
        library._codegen, library._optimize_final_module = _NoMachineCode(codegen), _skip
        library.alone, library.callees = library._get_module_for_linking, []
        library._verify_declare_only_symbols = _skip
        library._get_module_for_linking = functools.partial(_with_callees, library)
        library.add_linking_library = lambda callee: library.callees.extend(
            [callee, *getattr(callee, "callees", ())]
        )


def _with_callees(library: Any) -> Any:
    """Numba would copy each kernel into all its callers, and again into theirs."""
    module = library.alone().clone()
    for each in dict.fromkeys(library.callees):
        module.link_in(getattr(each, "alone", each._get_module_for_linking)(), preserve=True)
    return module


class _NoMachineCode:
    """Numba's code generator, without the steps that load a function so that it can be called."""

    def __init__(self, codegen: Any) -> None:
        self._whole = codegen
        for step in ("_add_module", "_scan_and_fix_unresolved_refs", "set_env"):
            getattr(codegen, step)  # Skipping only some of them would crash.
            setattr(self, step, _skip)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)


def _skip(*_: Any) -> None:
    pass


class _SharedCache:
    """An entry point's machine code on disk, shared by every copy of the same source.

    Each set of argument types has an entry of its own, and each file is replaced in one step. So
    processes that compile at the same moment can overwrite an entry only with its equal.
    """

    def __init__(self, function: Callable[..., Any], source: str, root: Path) -> None:
        self._function, self._source, self.cache_path = function, source, root

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """A missing or damaged entry is compiled again."""
        with contextlib.suppress(Exception):  # Unpickling a damaged file can raise almost anything.
            folder = self._folder(sig, target_context)
            if saved := self._files(folder).load(sig):
                mark_used(folder)
                # Numba's own cache sets up the whole compiler here, which takes most of a second.
                _numba.core.runtime.rtsys.initialize(target_context)
                return _numba.core.compiler.CompileResult._rebuild(target_context, *saved)
        return None

    def save_overload(self, sig: Any, result: Any) -> None:
        """An entry that cannot be written is done without."""
        with contextlib.suppress(Exception):
            if not result.library.has_dynamic_globals:  # Those are addresses in this process.
                make_room(self.cache_path)
                folder = self._folder(sig, result.target_context)
                folder.mkdir(exist_ok=True)
                files = self._files(folder)
                files.flush()  # Its index may be damaged.
                files.save(sig, result._reduce())

    def _folder(self, sig: Any, target_context: Any) -> Path:
        function = self._function
        made_from = (
            (self._source, function.__module__, function.__qualname__),
            (function.__code__.co_firstlineno, sig),
            (sys.implementation.cache_tag, getattr(sys, "abiflags", "")),
            (_numba.__version__, llvmlite.__version__, np.__version__),
            [getattr(_numba.config, setting, None) for setting in _SETTINGS],
            target_context.codegen().magic_tuple(),  # The processor and its features.
        )
        return entry_folder(self.cache_path, made_from)

    def _files(self, folder: Path) -> Any:
        name = f"{self._function.__module__.rpartition('.')[2]}.{self._function.__name__}"
        return _numba.core.caching.IndexDataCacheFile(str(folder), name, folder.name)


@primitive
def bare(context: Any, array: Any) -> Any:
    """The array as a pointer. Indexing it skips the test for a negative index."""

    def generate(target: Any, builder: Any, _: Any, args: Any) -> Any:
        return target.make_array(array)(target, builder, args[0]).data

    return (numba.types.CPointer(array.dtype)(array), generate) if array.layout == "C" else None


@primitive
def _prefetch(context: Any, record: Any) -> Any:
    def generate(target: Any, builder: Any, _: Any, args: Any) -> None:
        start, word = builder.bitcast(args[0], cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [start.type, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(7):  # A state's later lines are seldom used.
            builder.call(fetch, [builder.gep(start, [word(64 * line)]), word(1), word(3), word(1)])

    return numba.void(record), generate


@inlined
def fetch_ahead(records: Any, rows: np.ndarray, index: int) -> None:
    """A loop over `rows` is at `index`. Start bringing a later one into the processor's cache."""
    _prefetch(records[rows[min(index + 4, len(rows) - 1)]])
