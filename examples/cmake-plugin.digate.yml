# .digate.yml for a pass plugin that CMake builds. The action's container has LLVM 19.
version: 1
build:
  run: |
    cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DLLVM_DIR="$(llvm-config-19 --cmakedir)"
    cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)"
    # If the build makes several plugins, name the one to check.
    plugin=$(grep -rl --include='*.so' --include='*.dylib' llvmGetPassPluginInfo build)
    cp "$plugin" build/digate.plugin
  # The plugin must add its pass to clang's pipeline, at an extension point.
  cc: clang-19 -fpass-plugin=build/digate.plugin
corpus:
  - starter: true
