# The sizes of CLBlast's benchmark script.
version: 1
title: Matrix times vector (gemv)
routine: gemv
repeats: 40
columns: 3
panels:
  - size: {from: 256, step: 256, count: 20}
  - size: {from: 257, step: 257, count: 20}
  - size: {from: 4096, step: 1, count: 16}
    repeats: 20
  - size: {from: 256, step: 256, count: 20}
    layout: 101
  - size: {from: 257, step: 257, count: 20}
    layout: 101
  - size: 4096
    incx: [1, 2, 4]
    incy: [1, 2, 4]
    repeats: 20
