#!/bin/sh
# Rebuilds the fuzzers' seeds from seed.c.
set -eu
cd "$(dirname "$0")"

seed() {
  name=$1
  shift
  "$@" -O1 -g -fno-ident -fno-asynchronous-unwind-tables -fdebug-prefix-map="$PWD=/src" seed.c -o "$name.bin"
}

seed clang clang-22 -c
seed gcc-4 gcc -c -gdwarf-4
seed gcc-zlib gcc -c -gz=zlib
seed zstd clang-22 -c -gz=zstd -gdwarf64
seed powerpc clang-22 -c --target=powerpc-linux-gnu -gdwarf-2
seed arm clang-22 -c --target=armv7-linux-gnueabihf
seed riscv clang-22 -c --target=riscv64-linux-gnu
seed macho clang-22 -c --target=arm64-apple-macos11
seed macho-x86 clang-22 -c --target=x86_64-apple-macos11
seed coff clang-22 -c --target=x86_64-w64-mingw32
seed wasm clang-22 -c --target=wasm32
seed linked clang-22 -fPIC -shared -nostdlib -fuse-ld=lld
llvm-lipo-22 -create macho.bin macho-x86.bin -output universal.bin
rm -f archive.bin macho-x86.bin
llvm-ar-22 rcD archive.bin gcc-4.bin arm.bin
chmod -x ./*.bin
