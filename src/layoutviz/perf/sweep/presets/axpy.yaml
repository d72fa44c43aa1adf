# The sizes of CLBlast's benchmark script.
version: 1
title: Scaled vector sum (axpy)
routine: axpy
repeats: 40
columns: 3
panels:
  - size: {from: 256K, step: 256K, count: 16}
  - size: {from: 262145, step: 262145, count: 16}
  - size: {from: 1M, step: 1, count: 16}
  - size: {from: 16M, step: 1, count: 16}
    repeats: 20
  - size: 8M
    incx: [1, 2, 4]
    incy: [1, 2, 4]
    repeats: 20
  - size: {from: 32K, doubling_to: 64M}
