# The sizes of CLBlast's benchmark script.
version: 1
title: Batches of scaled vector sums (axpybatched)
routine: axpybatched
repeats: 10
columns: 3
panels:
  - size: {from: 8K, doubling_to: 4M}
    batch_num: 8
  - size: {from: 8K, doubling_to: 4M}
    batch_num: 64
    repeats: 5
  - size: 512K
    batch_num: {from: 1, doubling_to: 256}
