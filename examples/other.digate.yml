# .digate.yml for any compiler. Change run and cc to suit this repository.
version: 1
build:
  run: make              # run by bash in each side's checkout
  cc: out/bin/clang      # relative to that checkout
corpus:
  - starter: true
