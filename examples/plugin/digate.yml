# Guards Tidy.cpp. From the repository's root: digate check -c examples/plugin/digate.yml
version: 1
build:
  run: |
    mkdir -p bin
    clang++-19 $(llvm-config-19 --cxxflags) -shared -fPIC examples/plugin/Tidy.cpp -o bin/tidy.so
  cc: clang-19 -fpass-plugin=bin/tidy.so
corpus:
  - starter: true
