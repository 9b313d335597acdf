# .digate.yml for GCC.
version: 1
build:
  run: |
    # One stage of the compiler proper: digate needs no runtime library.
    mkdir -p build && cd build
    [ -f Makefile ] || ../configure --disable-bootstrap --disable-multilib --disable-nls --enable-languages=c,c++
    make -j"$(getconf _NPROCESSORS_ONLN)" all-gcc
  cc: build/gcc/xgcc -B$PWD/build/gcc/
corpus:
  - name: starter
    starter: true
  # GCC's own torture tests reach far more of it than the starter corpus does.
  - name: torture
    files: ["gcc/testsuite/gcc.c-torture/execute/*.c"]
    flags: [-O2, -std=gnu17, -fpermissive]
rules:
  # A few torture tests are for other targets, or need flags of their own.
  unit-left-out: note
