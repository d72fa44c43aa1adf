# The sizes of CLBlast's benchmark script.
version: 1
title: Matrix product (gemm)
routine: gemm
repeats: 10
columns: 3
panels:
  - size: {from: 128, step: 128, count: 20}
    repeats: 20
  - size: {from: 129, step: 129, count: 20}
    repeats: 20
  - size: {from: 512, step: 1, count: 16}
    repeats: 20
  - size: {from: 2048, step: 1, count: 16}
  - size: 1024
    layout: [101, 102]
    transA: [111, 112]
    transB: [111, 112]
  - size: {from: 8, doubling_to: 4096}
