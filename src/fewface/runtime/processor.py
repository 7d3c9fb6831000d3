"""This machine's processor, as LLVM sees it."""

import os
from contextlib import suppress
from functools import cache

import llvmlite.binding as llvm


@cache
def processor() -> tuple[str, str]:
    """The name and features to compile for: this machine's, unless Numba's variables give both."""
    with suppress(KeyError):
        return os.environ["NUMBA_CPU_NAME"], os.environ["NUMBA_CPU_FEATURES"]
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*processor(), opt=3, jit=True)
