"""Any text, written so that pdfLaTeX sets it without a package."""

import re
import unicodedata

DEFINITIONS = r"\providecommand{\wwunicode}[2]{#2}"
"""Shows the code points of letters that TeX's fonts lack. With `{#1}` it shows the letters."""

_GREEK = r"""\alpha \beta \gamma \delta \epsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi
    o \pi \rho \varsigma \sigma \tau \upsilon \phi \chi \psi \omega A B \Gamma \Delta E Z H \Theta
    I K \Lambda M N \Xi O \Pi P \Sigma T \Upsilon \Phi X \Psi \Omega"""
_MATHS = r"\pm \le \ge \approx \times \cdot - \to \infty ^\circ ^2 ^3"
_NAMED = """textbackslash textasciitilde textasciicircum textless textgreater textbar ss ae AE oe OE
    o O l L i"""


def _pairs(characters: str, commands: str, template: str) -> dict[str, str]:
    return {c: template.format(name) for c, name in zip(characters, commands.split(), strict=True)}


_CHARACTERS = (
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}
    | _pairs("αβγδεζηθικλμνξοπρςστυφχψωΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", _GREEK, "${}$")
    | _pairs("±≤≥≈×·−→∞°²³", _MATHS, "${}$")
    | _pairs("\\~^<>|ßæÆœŒøØłŁı", _NAMED, "\\{}{{}}")
    | _pairs('–—\u2018\u2019“”"', "-- --- ` ' `` '' ''", "{{{}}}")
)
# By combining character: grave, acute, circumflex, tilde, macron, breve, dot, diaeresis, ring,
# double acute, caron, dot below and cedilla.
_ACCENTS = _pairs(
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
    "` ' ^ ~ = u . \" r H v d c",
    "\\{}",
)


def to_tex(text: str) -> str:
    """Latin and Greek letters are set as they are, and other scripts by `DEFINITIONS`."""
    letters = unicodedata.normalize("NFC", re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text))
    # TeX would join two hyphens into a dash.
    return "-{}".join("".join(map(_letter, part)) for part in re.split("-(?=-)", letters))


def _letter(letter: str) -> str:
    if letter in _CHARACTERS or letter.isascii():
        return _CHARACTERS.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFKD", letter))
    if not (base.isascii() or base in _CHARACTERS):
        return rf"\wwunicode{{{letter}}}{{{{\tiny[U+{ord(letter):04X}]}}\allowbreak}}"
    tex = _letter(base)
    for mark in marks:
        if mark in _ACCENTS:
            tex = f"{_ACCENTS[mark]}{{{tex}}}"
        elif not unicodedata.combining(mark):  # The rest of a ligature. Rare accents are dropped.
            tex += _letter(mark)
    return tex
