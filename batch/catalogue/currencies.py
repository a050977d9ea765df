"""Which currency a catalogue's codes and signs stand for."""

from collections.abc import Iterable

from boxrec.batch.tables import at_row
from boxrec.shared.errors import BoxrecError
from boxrec.shared.storage import Location

_ISO_4217 = """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD
    CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ
    GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR
    LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN
    PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB
    TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
"""
_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP BRL BBD BMD BND BSD BZD FJD GYD JMD KYD LRD "
    "NAD SBD SRD TTD XCD",
    "¥": "JPY CNY",
    "RS": "INR PKR LKR NPR MUR SCR",
    "KR": "SEK NOK DKK ISK",
    **{"€": "EUR", "EURO": "EUR", "£": "GBP", "E£": "EGP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY"},
    **{"₫": "VND", "₪": "ILS", "₱": "PHP", "฿": "THB", "₴": "UAH", "₦": "NGN", "৳": "BDT", "₸": "KZT"},
    **{"US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "S$": "SGD"},
    **{"HK$": "HKD", "NT$": "TWD", "MX$": "MXN", "R$": "BRL", "ZŁ": "PLN", "KČ": "CZK", "FT": "HUF"},
    **{
        "LEI": "RON",
        "TL": "TRY",
        "RP": "IDR",
        "RM": "MYR",
        "R": "ZAR",
        "FR": "CHF",
        "円": "JPY",
        "元": "CNY",
    },
}

# Each code or sign, in upper case, with the currencies that it can mean.
MEANINGS: dict[str, frozenset[str]] = {code: frozenset([code]) for code in _ISO_4217.split()} | {
    sign: frozenset(codes.split()) for sign, codes in _SIGNS.items()
}


def possible_currencies(
    location: Location, signs: Iterable[tuple[str, int]], setting: str | None
) -> frozenset[str]:
    """The currencies that fit the setting and every (sign, row); none where there is neither."""
    possible = MEANINGS.get((setting or "").upper(), frozenset())
    if setting and len(possible) != 1:
        raise BoxrecError(f'--currency "{setting}" is not a code such as USD')
    narrowest = f"--currency is {setting}"
    for sign, row in signs:
        fitting = MEANINGS[sign] & (possible or MEANINGS[sign])
        if not fitting:
            cause = f"mixed currencies: {sign} here, but {narrowest}; give every price in one currency"
            raise BoxrecError(at_row(location, row, cause))
        if fitting != possible:
            possible, narrowest = fitting, f"{sign} in row {row}"
    return possible
