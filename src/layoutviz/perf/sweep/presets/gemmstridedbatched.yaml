# The sizes of CLBlast's benchmark script.
version: 1
title: Strided batches of matrix products (gemmstridedbatched)
routine: gemmstridedbatched
repeats: 10
columns: 3
panels:
  - size: {from: 32, step: 32, count: 20}
    batch_num: 8
    repeats: 20
  - size: {from: 32, step: 32, count: 20}
    batch_num: 64
  - size: 128
    batch_num: {from: 1, doubling_to: 4096}
