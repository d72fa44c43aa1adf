# The sizes of CLBlast's benchmark script.
version: 1
title: Small matrix products (gemm)
routine: gemm
repeats: 10
columns: 1
panels:
  - size: {from: 128, step: 16, count: 57}
  - size: {from: 128, step: 1, count: 385}
