import json

import pytest
from pytest import approx

from layoutviz.errors import LayoutError
from tests.perf.support import AIBENCH, CLBLAST, GOOGLE, PLAIN, RUY, RUY_SHAPES, TRITON, column, table_of


def test_aibench_rates_count_elements_and_bytes(plotted):
    figure = plotted(AIBENCH, "report.xls")
    assert figure.panels == ("1-thread", "4-threads", "softmax")
    row = next(r for r in table_of(figure) if (r["series"], r["panel"]) == ("gcc", "1 thread"))
    # 1000 × 2000 × 100 elements in 5 s, each read and written as 4 bytes.
    assert (row["unit"], float(row["value"]), float(row["GB/s"])) == ("Gelem/s", approx(0.04), approx(0.32))
    assert float(row["seconds"]) == approx(0.05)


def test_aibench_empty_cell_is_a_gap(plotted):
    rows = [row for row in table_of(plotted(AIBENCH)) if row["series"] == "triton_tuned"]
    assert [row["value"] for row in rows] == ["", "0.8"]


@pytest.mark.parametrize(
    ("kernel", "names", "shape", "moved", "operations"),
    [
        ("dropout", "N", "10", 80, None),
        ("layernorm", "NxD", "2x3", 120, None),
        ("matmul", "MxNxK", "2x3x5", 124, 60),
        ("rope", "SxBxHxD", "2x3x5x7", 1736, 630),
        ("resize", "HxWxC", "2x3x5", 150, None),
        ("warp", "HxWxC", "2x3x5", 72, None),
        ("correlation", "OxIxHxW", "2x3x5x7", 280, 420),
    ],
)
def test_aibench_kernels(plotted, kernel, names, shape, moved, operations):
    text = f"##### {kernel} kernel performance #####\nshape ({names}xRUN_COUNT)\tgcc_T1\n{shape}x10\t1e-8\n"
    (row,) = table_of(plotted(text, y=["GB/s"]))
    assert float(row["value"]) == approx(moved)
    assert float(row.get("GFLOP/s", 0)) == approx(operations or 0)


def test_clblast_table_keeps_precise_rates_and_recomputes_coarse_ones(plotted):
    figure = plotted(CLBLAST)
    assert column(figure, "series") == ["CLBlast"] * 2 + ["cuBLAS"] * 2
    assert column(figure, "x") == [512, 1024] * 2
    assert column(figure, "value") == [13.4, 2.1, 134.2, 214.7]
    assert column(figure, "GB/s")[1] == approx(4 * 1024**2 * 8 / 1e9)  # printed as 0.0


def test_clblast_precision_follows_from_the_printed_rates(plotted):
    without_options = CLBLAST[CLBLAST.index("   m;") :]
    assert column(plotted(without_options), "GB/s") == column(plotted(CLBLAST), "GB/s")


def test_clblast_statistics_take_the_precision_from_the_name(plotted):
    text = "n; incx; incy; alpha; min_ms_1; max_ms_1; mean_1; stddev_1\n1000000;1;1;2;2.0;4.0;3.0;0.5\n"
    figure = plotted(text, "daxpy.txt")
    assert [column(figure, name)[0] for name in ("value", "low", "high")] == approx([12, 6, 12])
    assert "single is assumed" in plotted(text).notes[0]


def test_clblast_json_has_its_panels_and_labels(plotted):
    def row(n, incx):
        results = {"ms_1": 1, "GBs_1": 2.0, "GFLOPS_1": 1, "ms_3": 1, "GBs_3": 5.0, "GFLOPS_3": 1}
        return {"n": n, "incx": incx, "incy": 1, "alpha": "2+0.5i", **results}

    panels = [[row(1024, 1), row(2048, 1), row(3072, 1)], [row(64, 1), row(64, 2)]]
    figure = plotted(json.dumps({"benchmarks": panels, "label_names": ["ours", "theirs"], "num_cols": 2}))
    assert figure.panels[:2] == ("multiples-of-1k", "strides")
    assert {(r["series"], r["value"]) for r in table_of(figure)} == {("ours", "2"), ("theirs", "5")}


def test_ruy_cubic_and_shapes(plotted):
    assert column(plotted(RUY), "value") == [2.125, 10, 20.5, 8.5, 10, 41]
    shapes = plotted(RUY_SHAPES)
    assert column(shapes, "x") == ["10x1000x50", "8x8x8"]
    assert column(shapes, "seconds")[0] == approx(1e6 / 2.5e9)


def test_ruy_counters_are_not_series(plotted):
    figure = plotted("size,kAvx:Gop/s,l1_refill,kNeon:Gop/s,l1_refill\n16,2.5,0.1,3.5,0.2\n", y=["l1_refill"])
    assert (column(figure, "series"), column(figure, "value")) == (["kAvx", "kNeon"], [0.1, 0.2])
    explicit = plotted("path,shape,Gop/s\nkAvx,8x8x8,4.5,1,2,3,4,5,6,7,8\n")
    assert (column(explicit, "value"), column(explicit, "backend_stall")) == ([4.5], [8])


def test_ruy_with_pinned_rows_numbers_its_runs(plotted):
    assert column(plotted("size,Gop/s\n64,1.5\n64,2.5\n"), "x") == [1, 2]


def test_triton_with_and_without_units(plotted):
    figure = plotted(TRITON)
    assert {(r["x_name"], r["unit"]) for r in table_of(figure)} == {("M=N", "TFLOPS")}
    assert column(figure, "series") == ["cuBLAS", "cuBLAS", "Triton", "Triton"]
    assert plotted(TRITON.replace(" (TFLOPS)", ""), unit="TFLOPS").render("csv") == figure.render("csv")


@pytest.mark.parametrize("cell", ["", "nan", "0.000000", "inf", "OOM", "#DIV/0!"])
def test_a_failed_measurement_is_a_gap(plotted, cell):
    figure = plotted(TRITON.replace("9.000000", cell))
    assert column(figure, "value") == [4.5, 20.25, None, 10.125]
    assert "No result for 1 case" in figure.notes[0]


def test_google_takes_the_median_of_iterations_and_no_aggregate(plotted):
    figure = plotted(GOOGLE)
    assert column(figure, "series") == ["BM_a", "BM_a", "BM_b", "BM_b"]
    assert column(figure, "value") == [4, None, 2, 3]
    assert [column(figure, name)[0] for name in ("seconds", "low", "high")] == approx([2e-6, 1, 8])
    assert column(figure, "note")[1] == "no device"


def test_google_with_aggregates_only_and_a_panel_for_each_thread_count(plotted):
    entries = [
        {"name": f"BM/{n}/threads:{threads}_{kind}", "real_time": time * n, "time_unit": "ms"}
        for threads in (1, 2)
        for n in (1, 2)
        for kind, time in (("mean", 9), ("median", 3), ("stddev", 1))
    ]
    figure = plotted(json.dumps({"benchmarks": entries}))
    assert figure.panels == ("1-thread", "2-threads")
    assert column(figure, "value") == approx([0.003, 0.006] * 2)


def test_any_table_by_its_columns(plotted):
    figure = plotted(PLAIN, x="Size", y=["ms"], series=["kernel"])
    assert column(figure, "series") == ["naive", "tiled"] * 2
    assert column(figure, "value") == [8, 2.5, 64, None]
    assert plotted(PLAIN, x="kernel", y=["ms"], panel_by="size").panels == ("size-1024", "size-2048")
    assert column(plotted('[{"n": 8, "ms": 0.5}, {"n": 9}]', x="n", y=["ms"]), "value") == [0.5, None]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (PLAIN, {}, "--x, --y .* kernel, size or ms"),
        ("Triton,M\n4.5,256\n9.5,512\n", {}, "--x, --y"),
        (PLAIN, {"x": "sise", "y": ["ms"]}, "Did you mean size"),
        (RUY.replace("20.5", "2o.5"), {}, "row 4, column kAvx:Gop/s: '2o.5' is not a number"),
        (RUY.replace("20.5", "-2"), {}, "row 4, column kAvx:Gop/s: '-2' is negative"),
        (RUY.replace("20.5", "20,5"), {}, "row 4 has 4 cells, but the header has 3"),
        (RUY.replace("20.5", '"20.5'), {}, "row 4 opens a quote"),
        (AIBENCH.replace("1000x4000", "1000"), {}, "row 4, column shape .* is not 3 sizes"),
        (AIBENCH, {"y": ["GFLOP/s"]}, "no quantity 'GFLOP/s'.* time, Gelem/s or GB/s"),
        ("OP CODE,OP TYPE\nMatmul,tt_dnn_device\n", {}, "perf report"),
        ('{"schema": 2, "rows": []}', {}, "version 2.*Upgrade"),
        (GOOGLE[:-9], {}, "line 1, column .* not valid JSON"),
        ("", {}, "is empty"),
    ],
)
def test_refusals_name_the_cause(plotted, text, flags, message):
    with pytest.raises(LayoutError, match=message):
        plotted(text, **flags)
