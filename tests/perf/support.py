"""Small files of each kind, with figures that are easy to check by hand."""

import csv
import io
import json

AIBENCH = (
    "##### softmax_kernel kernel performance #####\n"
    "shape (RxCxRUN_COUNT)\tgcc_T4\ttriton_T1\tgcc_T1\ttriton_T4_tuned\n"
    "1000x2000x100\t1.25\t2.5\t5.0\t\n"
    "1000x4000x100\t2.5\t2.0\t16.0\t0.5\n"
    "\n\ng++ -O3 -fopenmp\n14.2.0\n"
)
CLBLAST = (
    "* Options given/available:\n    -precision 64 (double) \n\n"
    "     | <--  CLBlast --> | <-- cuBLAS --> |\n"
    "   m;   n;   k; layout; transA; transB; lda; alpha;    ms_1; GFLOPS_1; GBs_1;  ms_4; GFLOPS_4; GBs_4\n"
    " 512; 512; 512;    102;    111;    111; 512;  2.00;   20.00;     13.4;   0.4;  2.00;    134.2;   4.2\n"
    "  1K;  1K;  1K;    102;    111;    111;  1K;  2.00; 1000.00;      2.1;   0.0; 10.00;    214.7;   3.4\n"
)
RUY = "size,kAvx:Gop/s,kAvx2Fma:Gop/s\n16,2.125,8.5\n32,10,10\n64,20.5,41\n"
RUY_SHAPES = "path,shape,Gop/s\nkAvx,10x1000x50,2.5\npath,shape,Gop/s\nkAvx,8x8x8,4\n"
TRITON = (
    "M,N,cuBLAS (TFLOPS),Triton (TFLOPS)\n256.000000,256.000000,4.500000,9.000000\n512.0,512.0,20.25,10.125\n"
)
PLAIN = "kernel,size,ms\nnaive,1024,8\ntiled,1024,2.5\nnaive,2048,64\ntiled,2048,failed\n"


def _entry(name, time, **more):
    return {
        "name": name,
        "run_name": name,
        "run_type": "iteration",
        "real_time": time,
        "time_unit": "us",
        **more,
    }


GOOGLE = json.dumps(
    {
        "context": {},
        "benchmarks": [
            *(_entry("BM_a/8/repeats:3", time, bytes_per_second=8e9 / time) for time in (1, 2, 8)),
            _entry("BM_a/8/repeats:3", 99, run_type="aggregate", aggregate_name="mean"),
            _entry("BM_a/64/repeats:3", 0, error_occurred=True, error_message="no device"),
            _entry("BM_b/8", 4, bytes_per_second=2e9),
            _entry("BM_b/64", 5, bytes_per_second=3e9),
            {"name": "BM_b_BigO", "run_name": "BM_b", "run_type": "aggregate", "aggregate_name": "BigO"},
        ],
    }
)
BLOCKS = "{'program_config': 'Config(in0_block_w=4;out_subblock_h=2;out_subblock_w=2)'}"


def op(code="Tilize", ns=1000, gap=500, **cells):
    """A row of a trace; keywords name further columns, with `_` for a space."""
    row = {"OP CODE": code, "OP TYPE": "tt_dnn_device", "DEVICE ID": 0, "CORE COUNT": 64}
    row |= {"DEVICE KERNEL DURATION [ns]": ns, "OP TO OP LATENCY [ns]": gap}
    return row | {name.replace("_", " "): value for name, value in cells.items()}


def signpost(name):
    return {"OP CODE": name, "OP TYPE": "signpost"}


def matmul(
    m=1024, k=1024, n=1024, *, types="8 8 8", memory="L1 DRAM L1", shapes=None, code="Matmul", **cells
):
    names = {"4": "BFLOAT4_B", "8": "BFLOAT8_B", "16": "BFLOAT16", "32": "FLOAT32", "u": "UINT32"}
    row = op(code, **{"ns": 100_000, "MATH_FIDELITY": "HiFi2", "ATTRIBUTES": BLOCKS} | cells)
    shapes = shapes or [(1, 1, m, k), (1, 1, k, n), (1, 1, m, n)]
    tensors = zip(("INPUT_0", "INPUT_1", "OUTPUT_0"), shapes, types.split(), memory.split(), strict=True)
    for tensor, shape, datatype, place in tensors:
        row |= {
            f"{tensor}_{axis}_PAD[LOGICAL]": f"{size}[1]" for axis, size in zip("WZYX", shape, strict=True)
        }
        row |= {f"{tensor}_DATATYPE": names[datatype], f"{tensor}_MEMORY": f"DEV_0_{place}_INTERLEAVED"}
    return row


def trace_text(rows):
    out = io.StringIO()
    columns = dict.fromkeys(name for row in [op(), matmul(), *rows] for name in row)
    writer = csv.DictWriter(out, list(columns), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def table_of(figure):
    return list(csv.DictReader(io.StringIO(figure.render("csv").decode())))


def column(figure, name):
    """A column of the figure's CSV: numbers as floats, and None for empty cells."""

    def value(cell):
        try:
            return float(cell)
        except ValueError:
            return cell or None

    return [value(row[name]) for row in table_of(figure)]
