import pytest

from layoutviz.errors import LayoutError
from layoutviz.hardware.architectures import architecture, architectures

NAMES = {
    "gfx908": [908, "CDNA1", "mi100"],
    "gfx90a": ["90a", "cdna2", "MI250X", "gfx90a:sramecc+:xnack-"],
    "gfx942": [942, "942", "gfx940", "cdna3", "mi300", "MI-300X", "hip:gfx942", " gfx942 "],
    "gfx950": [950, "cdna4", "mi355", "mi350x"],
    "gfx1100": ["rdna3", "gfx11xx", "gfx1101", 1151, "hip:gfx1100"],
    "gfx1200": ["RDNA 4", "gfx12xx", "gfx1201"],
    "gfx1250": [1250, "cdna5", "mi450"],
    "sm75": ["t4", 75],
    "sm80": ["a100", "cuda:80", "sm_80", "compute_80"],
    "sm87": ["sm_87"],
    "sm90": ["sm_90a", "h100", 90, "cuda:90"],
    "sm120": ["sm_120f"],
}


@pytest.mark.parametrize("canonical", NAMES)
def test_every_name_of_a_chip_gives_that_chip(canonical):
    assert {architecture(name) for name in NAMES[canonical]} == {architecture(canonical)}
    assert str(architecture(canonical)) == canonical


def test_waves_and_banks():
    facts = {chip.name: (chip.waves, chip.banks) for chip in architectures()}
    assert facts["gfx942"] == ((64,), 32)
    assert facts["gfx950"] == ((64,), 64)
    assert facts["gfx1100"] == ((32, 64), 32)
    assert facts["gfx1250"] == ((32,), 64)
    assert facts["sm80"] == ((32,), 32)


@pytest.mark.parametrize(
    "name",
    [
        "",
        "gfx906",
        "gfx1030",
        "sm70",
        "sm81",
        "cuda:942",
        None,
        True,
        9.42,
        pytest.param(10**5000, id="huge"),
    ],
)
def test_other_names_are_refused(name):
    with pytest.raises(LayoutError, match="Use gfx908"):
        architecture(name)


def test_a_slip_gets_the_nearest_name():
    with pytest.raises(LayoutError, match=r"Did you mean gfx950\?"):
        architecture("gxf950")
