"""Write a kernel's machine code to standard output: ENTRY N_ARGUMENTS MODULE."""

import sys
from importlib import import_module

import llvmlite.binding as llvm
from numba import cfunc, int64, void

from fewface.runtime.processor import machine


def machine_code(entry: str, n_arguments: int, module_name: str) -> bytes:
    function = getattr(import_module(module_name), entry)
    compiled = cfunc(void(*[int64] * n_arguments), error_model="numpy")(function)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = entry
    for other in module.functions:
        if other.name != entry and not other.is_declaration:
            other.linkage = "internal"
    # A kernel raises nothing, so these drop the code that reports errors through Numba.
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine(), llvm.PipelineTuningOptions()))
    declared = (own.name for own in module.functions if own.is_declaration)
    if needed := [name for name in declared if not name.startswith("llvm.")]:
        raise TypeError(f"It may allocate or raise, since it calls {', '.join(needed)}.")
    return machine().emit_object(module)


if __name__ == "__main__":
    sys.stdout.buffer.write(machine_code(sys.argv[1], int(sys.argv[2]), sys.argv[3]))
