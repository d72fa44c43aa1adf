"""What poppler sees in a PDF."""

import re
import subprocess
from html import unescape
from io import BytesIO
from typing import NamedTuple

from PIL import Image


def poppler(program, pdf, *options, output=("-",)):
    return subprocess.run(
        [program, *options, "-", *output], input=pdf, capture_output=True, check=True
    ).stdout


def text_of(pdf):
    return poppler("pdftotext", pdf).decode()


def fonts_of(pdf):
    return poppler("pdffonts", pdf, output=()).decode().splitlines()[2:]


def raster(pdf, dpi):
    return Image.open(BytesIO(poppler("pdftoppm", pdf, "-r", str(dpi), "-singlefile", output=()))).convert(
        "RGB"
    )


class Word(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    text: str


def pages_of(pdf):
    """Each page's width, height and words."""
    pages = poppler("pdftotext", pdf, "-bbox").decode().split("<page ")[1:]
    word = re.compile(r'xMin="(\S+)" yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">(.*?)</word>')
    return [
        (
            *map(float, re.match(r'width="(\S+)" height="(\S+)"', page).groups()),
            [Word(*map(float, found[:4]), unescape(found[4])) for found in word.findall(page)],
        )
        for page in pages
    ]


def overlapping(words, slack=0.3):
    ordered = sorted(words)
    for index, word in enumerate(ordered):
        for other in ordered[index + 1 :]:
            if other.left >= word.right - slack:
                break
            if min(word.bottom, other.bottom) - max(word.top, other.top) > slack:
                yield word, other


def faults(width, height, words):
    """All that makes a page illegible."""
    found = [f"{first} overlaps {second}" for first, second in overlapping(words)]
    found += [
        f"{word} leaves the page"
        for word in words
        if min(word[:2]) < 0 or word[2] > width or word[3] > height
    ]
    # Poppler's box is 0.89 of the font size high, or wide for turned text.
    found += [f"{word} is under 5 pt" for word in words if max(word[2] - word[0], word[3] - word[1]) < 4.4]
    return (
        found + [f"the page is {width}×{height} pt"] * (max(width, height) > 1300) + ["no text"] * (not words)
    )
