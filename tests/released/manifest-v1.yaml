version: 1
formats: [pdf, svg]
figures:
  dot-2x2:
    command: dot -shape 32 128 64 -warpsPerCTA 2 2
    caption: Four warps share a 32×128 result.
  tile:
    command: lds -lds_layout swizzle
    formats: [json]
