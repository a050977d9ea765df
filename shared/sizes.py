"""One spelling for each size, so that a request's sizes meet a catalogue's."""

import re
import unicodedata
from functools import lru_cache

ONE_SIZE = "One size"

_SYSTEMS = {
    spelling: system
    for system, spellings in {
        "EU": "eu eur euro european",
        "UK": "uk british",
        "US": "us usa american",
        "IT": "it ita italian",
        "FR": "fr french",
        "DE": "de german",
        "AU": "au aus australian",
        "JP": "jp japanese",
        "CN": "cn chinese",
        "BR": "br brazilian",
        "MX": "mx mex mexican",
    }.items()
    for spelling in spellings.split()
}
_SYSTEM = "|".join(_SYSTEMS)
_NUMBER = r"\d+(?:\.\d+)?"
_ONE_SIZE = re.compile(
    r"o/?s|osfa|osfm|onesize(fits(all|most))?|free(size)?|tu|tailleunique|(talla|taglia)?[uú]nica|einheitsgrösse"
)
_LETTERS = re.compile(r"(?:(?P<times>[2-9])x|(?P<extras>(?:x|extra)*))(?P<base>s|small|l|lg|large)")
_AGE = re.compile(
    r"(\d+(?:-\d+)?)[- ]?(?:(y|yrs?|years?|años|ans|anni|jahre)|m|mos?|mths?|months?|mes(?:es|i)|mois|monate)"
)


def size_key(size: str) -> str:
    """Equal for two spellings of one size."""
    return size_name(size).casefold()


@lru_cache(4096)
def size_name(size: str) -> str:
    """`Medium` is `M`, and `Italian 42½` is `IT 42.5`. A size that is not understood keeps its spelling."""
    size = " ".join(size.split())
    return _understood(size) or size


def is_size(text: str) -> bool:
    return _understood(text) is not None


def system_in(text: str) -> str | None:
    """The system that a heading such as `Shoe size (UK)` names."""
    words = re.findall(r"\w+", text.replace(" de ", " ").casefold())  # "Talla de zapato" is not German
    return next((_SYSTEMS[word] for word in words if word in _SYSTEMS), None)


def _understood(size: str) -> str | None:
    text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d) ?(½| 1/2)", ".5", size)).casefold()
    text = re.sub(r"(?<=\d),(?=\d\b)", ".", re.sub(r"\bsize:? (?=\w)(?!fits)", "", text))
    text = re.sub(r" ?[-–] ?", "-", re.sub(r"(?<=\d)\.0\b", "", text)).strip()
    if _ONE_SIZE.fullmatch(re.sub("[- ]", "", text)):
        return ONE_SIZE
    if whole := _part(text):
        return whole
    parts = [_part(part.strip()) for part in text.split("/" if "/" in text else "-")]
    return "/".join(filter(None, parts)) if all(parts) else None


def _part(text: str) -> str | None:
    if re.fullmatch(f"{_NUMBER}(-{_NUMBER})?", text):
        return text
    if found := re.fullmatch(rf"(?P<system>{_SYSTEM})[- .:]*(?P<number>{_NUMBER})", text) or re.fullmatch(
        rf"(?P<number>{_NUMBER})[- (]*(?P<system>{_SYSTEM})\)?", text
    ):
        return f"{_SYSTEMS[found['system']]} {found['number']}"
    if found := _AGE.fullmatch(text):
        return found[1] + ("Y" if found[2] else "M")
    text = re.sub("[- ]", "", text)
    if text in ("m", "md", "med", "medium"):
        return "M"
    if found := _LETTERS.fullmatch(text):
        extras = int(found["times"] or found["extras"].count("x"))
        return (f"{extras}X" if extras > 2 else "X" * extras) + found["base"][0].upper()
    return None
