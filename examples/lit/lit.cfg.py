import os

import lit.formats

config.name = "llvet-example"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]

# llvet comes from PATH; opt, FileCheck and not come from `lit -Dllvm=FOLDER`.
llvm = lit_config.params.get("llvm", "/usr/lib/llvm-22/bin")
config.environment["PATH"] = llvm + os.pathsep + config.environment["PATH"]
