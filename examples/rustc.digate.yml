# .digate.yml for rustc.
version: 1
build:
  run: |
    # The compiler profile downloads LLVM in place of building it.
    [ -f bootstrap.toml ] || [ -f config.toml ] || echo 'profile = "compiler"' > bootstrap.toml
    python3 x.py build --stage 1 library
  cc: build/host/stage1/bin/rustc
corpus:
  # Each file is a crate. Add some that look like your users' code.
  - files: ["tests/debuginfo/*.rs"]
waivers:
  # A file that only head fails on is a compiler-crash, which this does not accept.
  - rule: unit-left-out
    file: "tests/debuginfo/*.rs"
    reason: Some tests need an auxiliary crate, another edition or another target, which only compiletest provides.
