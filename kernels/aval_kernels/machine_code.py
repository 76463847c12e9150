"""Keep each kernel's machine code in a file, and load it with llvmlite alone."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
from llvmlite import binding as llvm

_DIGEST = 32  # bytes


def address_of(function: Callable[..., Any], kinds: object, assembly: Callable[[], tuple[str, str]]) -> int:
    """`assembly` is asked for only if no file has the code. Not for two threads at once."""
    source = Path(function.__code__.co_filename)
    symbol = f"{function.__name__}_{_digest(source, kinds, _processor(), llvmlite.__version__).hex()[:16]}"
    name, edition = f"{source.stem}.{symbol}.kernel", _edition(source.parent)
    code = next(filter(None, (_read(folder / name, edition) for folder in _folders(source))), None)
    if code is None:
        code = _assembled(*assembly(), symbol)
        content = _digest(edition, code) + code
        any(_write(folder / name, content) for folder in _folders(source))
    _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    if not (address := _engine().get_function_address(symbol)):
        raise LookupError(f"the machine code of {symbol} has no entry")
    return int(address)


def _assembled(assembly: str, entry: str, symbol: str) -> bytes:
    module, machine = llvm.parse_assembly(assembly, llvm.create_context()), _machine()
    for value in (*module.functions, *module.global_variables):
        if value.name == entry:
            value.name = symbol
        elif not value.is_declaration:
            value.linkage = "internal"
    # Now that the kernel has no other caller, this sees that it never raises, and drops numba's handler.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(1))
    passes.getModulePassManager().run(module, passes)
    needed = (value.name for value in (*module.functions, *module.global_variables) if value.is_declaration)
    if foreign := [name for name in needed if not name.startswith("llvm.")]:
        raise LookupError(f"{symbol} does not stand alone: it needs {foreign}")
    return bytes(machine.emit_object(module))


@cache
def _processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _machine() -> Any:
    """As numba sets it up."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    addressing = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")
    return target.create_target_machine(*_processor(), opt=3, reloc=addressing, jit=True)


@cache
def _engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())


@cache
def _edition(folder: Path) -> bytes:
    """Kernels share helpers, so a change to any file beside one may change its code."""
    return _digest(*(path.read_bytes() for path in sorted(folder.glob("*.py"))))


def _digest(*parts: object) -> bytes:
    encoded = (part if isinstance(part, bytes) else ascii(part).encode() for part in parts)
    return hashlib.sha256(b"\0".join(encoded)).digest()


def _folders(source: Path) -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
        return
    yield source.with_name("__pycache__")
    import platformdirs

    yield platformdirs.user_cache_path("aval-kernels")


def _read(path: Path, edition: bytes) -> bytes | None:
    """None if the file is missing, damaged or out of date."""
    with suppress(OSError):
        content = path.read_bytes()
        if content[:_DIGEST] == _digest(edition, content[_DIGEST:]):
            return content[_DIGEST:]
    return None


def _write(path: Path, content: bytes) -> bool:
    """A process that finds the file half written takes it for damaged, and compiles the kernel itself."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        return bool(path.write_bytes(content))
    return False
