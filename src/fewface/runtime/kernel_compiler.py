"""Write the machine code of a module's kernels to standard output."""

import sys
from importlib import import_module
from inspect import signature

import llvmlite.binding as llvm
from numba import cfunc, int64, void

from fewface.runtime.processor import machine


def machine_code(module_name: str) -> bytes:
    source, module = import_module(module_name), llvm.parse_assembly("")
    for name in source.__all__:
        function = getattr(source, name)
        kind = void(*[int64] * len(signature(function).parameters))
        compiled = cfunc(kind, error_model="numpy")(function)
        own = llvm.parse_assembly(compiled.inspect_llvm())
        own.get_function(compiled.native_name).name = name
        module.link_in(own)
    for other in module.functions:
        if other.name not in source.__all__ and not other.is_declaration:
            other.linkage = "internal"
    # A kernel raises nothing, so these drop the code that reports errors through Numba.
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine(), llvm.PipelineTuningOptions()))
    declared = (own.name for own in module.functions if own.is_declaration)
    if needed := [name for name in declared if not name.startswith("llvm.")]:
        raise TypeError(f"One may allocate or raise, since it calls {', '.join(needed)}.")
    return machine().emit_object(module)


if __name__ == "__main__":
    sys.stdout.buffer.write(machine_code(sys.argv[1]))
