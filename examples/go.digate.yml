# .digate.yml for the Go toolchain.
version: 1
build:
  run: cd src && ./make.bash
  cc: bin/go
corpus:
  # Each is a program, measured with all of the library that it imports.
  - files: [test/solitaire.go, test/chan/powser1.go]
