version: 1
title: Tile sizes
routine: gemm
repeats: 3
panels:
  - size: {from: 32, doubling_to: 256}
    warps: [4, 8]
  - title: Deep products
    size: 64
    k: {from: 128, step: 128, count: 4}
    warps: 4
