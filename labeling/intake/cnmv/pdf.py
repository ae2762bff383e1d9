"""Takes the words and the ruled lines from the pages of a report that matter. It runs in the sandbox."""

from typing import Any

import pdfplumber
import pypdfium2

from labeling.intake.cnmv import markers

LONGEST_SECTION = 40  # Pages.
PICTURE_WIDTH = 1000
LEAST_LETTERS_A_PAGE = 20


def extract(path: str, most_pages: int, pictures: str) -> dict[str, Any]:
    """Also draws the pages that may hold profiles into the folder `pictures`, as NUMBER.png."""
    document = pypdfium2.PdfDocument(path)
    found: dict[str, Any] = {"length": len(document), "is_scan": False, "cover": [], "pages": []}
    if len(document) > most_pages:
        return found
    # PDFium reads a hundred pages in the time that pdfplumber takes to place the words of one.
    lines = [list(map(markers.squeezed, page.get_textpage().get_text_bounded().splitlines())) for page in document]
    texts = ["".join(page) for page in lines]
    found["is_scan"] = sum(len(text) >= LEAST_LETTERS_A_PAGE for text in texts) < len(texts) / 2
    sections = _section_pages(lines)
    cover = next((index for index, text in enumerate(texts) if markers.COVER.search(text)), 0)
    # The pages on either side show what is only a running head or foot.
    wanted = {cover, cover + 1} | {index + step for index in sections for step in (-1, 0, 1)}
    found["cover"] = [cover + 1, cover + 2]
    with pdfplumber.open(path, pages=[index + 1 for index in wanted]) as report:
        found["pages"] = [_content(page) for page in report.pages] if sections else []
    for index in sections:
        page = document[index]
        picture = page.render(PICTURE_WIDTH / max(page.get_width(), page.get_height() / 2), grayscale=True).to_pil()
        picture.point(lambda shade: round(shade / 17) * 17).save(f"{pictures}/{index + 1}.png", compress_level=3)
    return found


def _section_pages(lines: list[list[str]]) -> set[int]:
    """From each title to the next total, or to a title of another kind."""
    found: set[int] = set()
    for start, page in enumerate(lines):
        for position, line in enumerate(page):
            if title := markers.TITLE.fullmatch(line):
                rest = [page[position:], *lines[start + 1 : start + LONGEST_SECTION]]
                ends = (step for step, later in enumerate(rest) if any(_ends(title[1], line) for line in later))
                found.update(range(start, start + next(ends, len(rest) - 1) + 1))
    return found


def _ends(title: str, line: str) -> bool:
    other = markers.TITLE.fullmatch(line)
    return bool(other[1] != title if other else markers.TOTAL.match(line))


def _content(page: pdfplumber.page.Page) -> dict[str, Any]:
    # Some producers print a letter twice over to make it bold.
    letters = {(letter["text"], round(letter["x0"]), round(letter["top"])): letter for letter in page.chars}
    for letter in letters.values():
        if letter["text"].startswith("(cid:"):  # A glyph of no known letter. In the standard fonts, 127 is a bullet.
            letter["text"] = "•" if letter["text"] == "(cid:127)" else "\ufffd"
    words = pdfplumber.utils.extract_words(list(letters.values()), x_tolerance_ratio=0.15, y_tolerance=2)
    found = {
        "number": page.page_number,
        "words": [[word[key] for key in ("text", "x0", "x1", "top", "bottom")] for word in words if word["upright"]],
        "across": [[edge["top"], edge["x0"], edge["x1"]] for edge in page.horizontal_edges],
        "down": [[edge["x0"], edge["top"], edge["bottom"]] for edge in page.vertical_edges],
    }
    page.close()
    return found
