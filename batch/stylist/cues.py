"""What a photo or a title says of a garment's formality, warmth and pattern. All of it is model-labelled."""

from itertools import combinations_with_replacement
from typing import NamedTuple

LEVELS = 4
RANGES = tuple(combinations_with_replacement(range(LEVELS), 2))  # the lowest and the highest level


class Kind(NamedTuple):
    slot: str
    formality: int  # the range at which it can be worn, as a place in RANGES
    warmth: int
    words: tuple[str, ...]  # that name it in a title


def _kinds(table: str) -> dict[str, Kind]:
    def place(levels: str) -> int:
        return RANGES.index((int(levels[0]), int(levels[-1])))

    rows = [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]
    return {
        prompt: Kind(slot, place(formality), place(warmth), tuple(words.split()))
        for slot, prompt, formality, warmth, words in rows
    }


# Slot | what CLIP is asked | formality: sport 0, casual, smart, formal 3 | weather: hot 0 to cold 3 | words
KINDS = _kinds("""
    top       | a t-shirt               | 01  | 012  | tee tshirt
    top       | a graphic print t-shirt | 01  | 012  | graphic
    top       | a sports jersey         | 0   | 012  | sport training gym workout athletic active running
    top       | a polo shirt            | 12  | 012  | polo poloshirt
    top       | a tank top              | 01  | 01   | tank sleeveless
    top       | a strappy camisole      | 12  | 01   | cami camisole strappy halter
    top       | a crop top              | 12  | 01   | crop bralette bandeau
    top       | a bikini top            | 0   | 0    | bikini swim swimsuit beach
    top       | a formal dress shirt    | 23  | 123  | formal office business
    top       | a casual checked shirt  | 1   | 123  | flannel
    top       | a linen shirt           | 12  | 01   | linen summer
    top       | a blouse                | 23  | 012  | blouse
    top       | a satin evening top     | 3   | 123  | satin silk evening sequin
    top       | a fine knit sweater     | 123 | 123  | sweater jumper pullover
    top       | a chunky knit sweater   | 12  | 23   | wool cashmere cable fleece thermal winter
    top       | a turtleneck sweater    | 123 | 23   | turtleneck
    top       | a cardigan              | 12  | 123  | cardigan
    top       | a sweatshirt            | 01  | 123  | sweatshirt
    top       | a hoodie                | 01  | 123  | hoodie
    top       | a tunic                 | 12  | 01   | tunic kurta kurti kaftan
    top       | a waistcoat             | 23  | 123  | waistcoat
    bottom    | a pair of jeans         | 12  | 123  | jeans denim
    bottom    | tailored suit trousers  | 23  | 123  | suit tailored tuxedo slacks trousers
    bottom    | chino trousers          | 12  | 123  | chino
    bottom    | cargo trousers          | 1   | 123  | cargo
    bottom    | wide linen trousers     | 12  | 01   | culotte capri
    bottom    | leather trousers        | 12  | 23   | corduroy
    bottom    | track pants             | 0   | 123  | track tracksuit jogger sweatpant
    bottom    | leggings                | 01  | 123  | legging yoga
    bottom    | denim shorts            | 1   | 0    |
    bottom    | sports shorts           | 0   | 01   |
    bottom    | tailored shorts         | 012 | 0    | shorts bermuda
    bottom    | bikini bottoms          | 0   | 0    | trunks
    bottom    | a mini skirt            | 12  | 012  | skort
    bottom    | a denim skirt           | 1   | 012  |
    bottom    | a pencil skirt          | 23  | 123  | pencil
    bottom    | a flowing long skirt    | 12  | 012  |
    bottom    | a tweed skirt           | 23  | 23   | tweed
    dress     | a summer sundress       | 12  | 01   | sundress
    dress     | an evening gown         | 3   | 0123 | gown cocktail
    dress     | a shirt dress           | 12  | 012  |
    dress     | a knitted sweater dress | 12  | 23   |
    dress     | a jumpsuit              | 123 | 012  | jumpsuit
    outerwear | a blazer                | 23  | 123  | blazer
    outerwear | a wool coat             | 123 | 23   | coat overcoat
    outerwear | a trench coat           | 123 | 12   | trench trenchcoat
    outerwear | a puffer jacket         | 01  | 3    | puffer parka anorak
    outerwear | a fur coat              | 123 | 3    | fur shearling
    outerwear | a leather jacket        | 12  | 123  | biker bomber
    outerwear | a denim jacket          | 1   | 12   | overshirt
    shoes     | a running shoe          | 0   | 0123 | runner
    shoes     | a casual sneaker        | 01  | 0123 | sneaker trainer plimsoll
    shoes     | a formal leather shoe   | 23  | 123  | brogue derby
    shoes     | a loafer                | 123 | 123  | loafer moccasin
    shoes     | a ballet flat           | 12  | 012  | ballerina flats
    shoes     | a high heel pump        | 23  | 123  | pump stiletto heels heeled
    shoes     | a high heeled sandal    | 23  | 01   |
    shoes     | a flat sandal           | 12  | 01   | sandal espadrille
    shoes     | a sports sandal         | 01  | 01   | floater
    shoes     | a rubber flip flop      | 01  | 0    | flop slide slider slipper
    shoes     | an ankle boot           | 123 | 23   | boot bootie chelsea
    shoes     | a knee high boot        | 123 | 23   |
    shoes     | a chunky hiking boot    | 01  | 23   | hiking snow
    bag       | a leather handbag       | 123 | 0123 | handbag satchel briefcase
    bag       | an evening clutch bag   | 23  | 0123 | clutch
    bag       | a straw beach bag       | 12  | 0    | straw raffia
    bag       | a canvas tote bag       | 01  | 0123 | canvas
    bag       | a backpack              | 01  | 0123 | backpack rucksack
""")

PLAIN = ("plain", "solid colour", "plain denim", "plain leather", "plain knitted")
PATTERNS = ("striped", "checked", "floral print", "polka dot", "leopard print", "paisley print", "camouflage")
PATTERN_WORDS = (
    "stripe striped check checked plaid tartan gingham floral dot dotted print printed camo camouflage"
)
PLAIN_WORDS = "plain solid"

# Two garments that share these echo each other, as the parts of a set do.
FABRICS = (
    *("denim", "linen", "wool", "ribbed knit", "crochet", "satin", "leather", "suede", "velvet", "tweed"),
    *("lace", "sequinned", "metallic", "corduroy", "cotton jersey", "nylon", "chiffon", "pleated", "quilted"),
    *("embroidered", "tie-dye", "raffia", *PATTERNS),
)
SHADES = (
    *(
        "black",
        "charcoal",
        "grey",
        "white",
        "cream",
        "beige",
        "camel",
        "brown",
        "khaki",
        "navy",
        "light blue",
    ),
    *("blue", "green", "yellow", "orange", "red", "burgundy", "pink", "purple", "gold", "silver"),
)
STYLES = (
    *("summer", "winter", "spring", "autumn", "beach", "party", "office", "sporty", "bohemian", "minimalist"),
    *("romantic", "rock", "classic", "loungewear"),
)


def prompts() -> dict[str, list[str]]:
    return {
        "kinds": [f"a product photo of {kind}." for kind in KINDS],
        "patterns": [f"a photo of a {name} garment." for name in (*PLAIN, *PATTERNS)],
        "fabrics": [f"a photo of a {name} fashion item." for name in FABRICS],
        "shades": [f"a photo of a {name} fashion item." for name in SHADES],
        "styles": [f"a photo of a {name} fashion item." for name in STYLES],
    }


def spellings(word: str) -> tuple[str, ...]:
    return (word,) if word.endswith("s") else (word, f"{word}s")


WORDS = tuple(
    spelling
    for word in (
        *(word for kind in KINDS.values() for word in kind.words),
        *f"{PATTERN_WORDS} {PLAIN_WORDS}".split(),
    )
    for spelling in spellings(word)
)
