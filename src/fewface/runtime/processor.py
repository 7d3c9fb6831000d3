"""This machine's processor, as LLVM sees it."""

import os
from functools import cache

import llvmlite.binding as llvm


@cache
def processor() -> tuple[str, str]:
    """The name and features that Numba compiles for: this machine's, unless it is told others."""
    name = os.environ.get("NUMBA_CPU_NAME", llvm.get_host_cpu_name())
    own = "" if name == "generic" else llvm.get_host_cpu_features().flatten()
    return name, os.environ.get("NUMBA_CPU_FEATURES", own)


def machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*processor(), opt=3, jit=True)
