# The default sizes of ruy's benchmark; m, k and n are its rows, depth and columns.
version: 1
title: Matrix product at ruy's cubic sizes
routine: matmul
repeats: 10
columns: 1
panels:
  - size: [16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096]
