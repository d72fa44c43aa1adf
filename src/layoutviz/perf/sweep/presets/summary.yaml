# The sizes of CLBlast's benchmark script.
version: 1
title: Summary of axpy, gemv and gemm
repeats: 40
columns: 2
panels:
  - routine: axpy
    size: {from: 256K, step: 256K, count: 16}
  - routine: axpy
    size: {from: 262145, step: 262145, count: 16}
  - routine: gemv
    size: {from: 256, step: 256, count: 20}
  - routine: gemv
    size: {from: 257, step: 257, count: 20}
  - routine: gemm
    size: {from: 128, step: 128, count: 20}
    repeats: 20
  - routine: gemm
    size: {from: 129, step: 129, count: 20}
    repeats: 20
