# .digate.yml for a pass plugin in one file. The action's container has LLVM 19.
version: 1
build:
  run: |
    mkdir -p build
    clang++-19 $(llvm-config-19 --cxxflags) -shared -fPIC Plugin.cpp -o build/plugin.so
  # The plugin must add its pass to clang's pipeline, at an extension point.
  cc: clang-19 -fpass-plugin=build/plugin.so
corpus:
  - starter: true
