"""What shops call their goods. Model-written: English, and the commonest words of some other languages.

Phrases are separated by commas, and stand for their plurals too. `*` matches the start of a compound word.
`top?` is a garment for sure only at the end of a name (not in "top cap"), and `denim??` never is.
"""

from dataclasses import dataclass
from enum import IntEnum

NO_SLOT = "none"


class Certainty(IntEnum):
    WEAK = 0
    IF_LAST = 1
    SURE = 2


@dataclass(frozen=True)
class Noun:
    name: str  # the garment, or the kind of goods where it has no slot
    slots: tuple[str, ...]  # those it can have, the likeliest first
    certainty: Certainty
    leads: bool = False  # decides wherever it stands: "bikini top", "robe chemise"


# By the slots that a name can have.
_GARMENTS = {
    "top": """
        *shirt, t shirt, tshirt, tee, teeshirt, blouse, top?, tops, crop top, tank top, tube top, tanktop,
        croptop, tank?, camisole, cami, sweater vest, knit vest, vest top, vest tank, tank vest, henley,
        polo?, sweater, pullover, hoodie, hoody, hooded top, sweatshirt, turtleneck?, turtle neck??,
        roll neck??, mock neck??, crewneck?, crew neck??, v neck??, button up??, button down??, singlet,
        halter??, bustier?, corset?, bodysuit, body??, body suit, kurta, kurti, topwear, baselayer,
        base layer, raglan??, quarter zip??, half zip??, guernsey, rugby??, flannel??, crew??, jersey??,
        onesie, *bluse, *hemd, pulli, oberteil, trui, *troja, *trojor, *skjorta, *skjorte, genser, linne??""",
    "top dress": "tunic, tunika, jumper",
    "top dress outerwear": "short sleeve??, short sleeved??, long sleeve??, longsleeve??, sleeveless??",
    "top bottom": "sweat??, thermal??",
    "top outerwear": """
        cardigan, cardi, overshirt, shrug, bolero, cardigan vest, fleece??, zip up??, strickjacke, kofta""",
    "top outerwear dress bottom none": "knitwear, knit??, chambray??, strick??",
    "bottom": """
        *pants, pant, trouser, jeans, jean?, chino, slacks, *shorts, short??, *skirt, skort, legging,
        jegging, tregging, jogger, sweatpant, trackpant, culotte, capri??, capris, bottom?, bottoms,
        bottomwear, palazzo, bermuda?, cargo??, cargos, khakis, cords, corduroys, breeches, jodhpur,
        churidar, salwar, dhoti, jorts, cut off??, cutoff??, flares, bell bottom, sweats??, boot cut??,
        bootcut??, yoga tight, running tight, training tight, *hose?, *hosen, *broek, *byxa, *byxor,
        *bukser, *kjol, rok??, rocke?, minirock""",
    "bottom outerwear top dress none": "denim??",
    "shoes": """
        *shoe, footwear, sneaker, trainer?, trainers, *boots, boot?, bootie, ankle boot, sandal, loafer,
        heel?, heels, high heel, stiletto, mule?, mules, clog, espadrille, moccasin, brogue, platforms??,
        open toe??, peep toe??, chukka, derby??, derbies, oxfords, flat??, flats, ballet flat, ballerina?,
        wedge?, slide?, slider?, flip flop, flipflop, slipper, slip on?, high top, hi top, low top,
        hightop, plimsoll, slingback, mary jane, wellies, wellington?, cleats?, runners??, lace ups,
        monk strap, jutti, mojari, kolhapuri, chappal, thong sandal, *schuh, *schuhe, *stiefel,
        stiefelette, sandale, *schoen, *schoenen, laarzen, skor""",
    "shoes top": "oxford??",
    "shoes none": "pump?",
    "dress": """
        *dress, gown, frock, jumpsuit, playsuit, romper, dungaree, overalls, boilersuit, boiler suit,
        catsuit, flightsuit, pinafore, kaftan, caftan, abaya, saree, sari, lehenga, anarkali, kurta set,
        salwar suit, salwar kameez, shalwar kameez, dirndl, cheongsam, qipao, shift??, bodycon??,
        sheath??, overall??, *kleid, *kleider, *jurk, *jurken, *klanning, *klanningar, *kjole""",
    "dress top": "baby one piece, babygrow, mameluco",
    "dress bottom": "maxi??, midi??",
    "outerwear": """
        *jacket, *coat, blazer, parka, anorak, trench?, bomber?, puffer?, windbreaker, windcheater, gilet,
        bodywarmer, poncho, cape?, cloak, shacket, tuxedo?, softshell??, mac??, duster??, *jacke, *jacken,
        *mantel, sakko, jas, jassen, *jacka, *jackor, *jakke, coatigan, shirt jac""",
    "outerwear bottom": "outerwear, outwear",
    "outerwear top": "vest, waistcoat, weste",
    "outerwear top dress none": "kimono?",
    "bag": """
        *bag, tote, backpack, rucksack, daypack, knapsack, satchel, clutch?, purse, crossbody,
        cross body??, duffel?, duffle?, holdall, weekender?, briefcase, fanny pack, waist pack, hip pack,
        hobo??, messenger??, shopper??, wristlet, luggage & bags, *tasche, *taschen, tas, tassen, *vaska,
        *vaskor""",
    "bag none": "pouch??",
    "none bag shoes": "accessory, accesorio, accessoire, accessori, acessorio",
    "none top bottom dress outerwear": "loungewear, lounge wear",
    "none top bottom dress outerwear shoes bag": "home??, gift??, gear??, equipment??",
}

# Languages that put the noun first.
_NOUN_FIRST = {
    "top": """
        camiseta, camisa, blusa, sudadera, playera, remera, sueter, chemise??, chemisier, debardeur,
        maglietta, magliette, maglia, maglie, maglione, camicia, camicie, felpa, felpe, moletom, regata""",
    "bottom": "pantalon, pantalone, pantaloni, falda, vaquero, jupe, gonna??, gonne, calca, saia, malla",
    "shoes": """
        zapato, zapatilla, calzado, sandalia, bota, botin, chaussure, botte, bottine, escarpin, scarpa,
        scarpe, stivali, sandali, sapato, calcado""",
    "dress": """
        vestido, vestito, vestiti, abito, abiti, enterizo, macacao, combinaison, robe longue, robe courte,
        robe midi, robe chemise, robe pull, robe de soiree, robe dete, robe portefeuille""",
    "outerwear": """
        chaqueta, abrigo, cazadora, chamarra, chaleco, veste, manteau, manteaux, blouson?, doudoune,
        giacca??, giacche, cappotto, cappotti, giubbotto, jaqueta, casaco""",
    "bag": "bolso, bolsa, mochila, sac, borsa, borse, zaino",
}

# Goods that no outfit has a slot for, by kind.
_OTHER_GOODS = {
    "underwear": """
        underwear, undergarment, intimates, bra, bralette, brief?, briefs, boxer?, boxers, boxer short,
        panty, knickers, thong?, trunk?, underpants, undershirt, shapewear, petticoat, long johns, slip??,
        hipster??, boyshort, innerwear, garter, diaper, nappy, *unterhose, unterwasche, ropa interior""",
    "socks": """
        *sock, hosiery, stocking, tight??, pantyhose, leg warmer, socken, strumpfhose, calcetines,
        chaussette, calze, *strumpor, *strumpbyxor, sokken""",
    "nightwear": """
        robe?, bathrobe, dressing gown, nightgown, night gown, nightdress, night dress, nightshirt,
        nightie""",
    "swimwear": "swimsuit, bathing suit, wetsuit, rash guard, rashguard, cover up, coverup, sarong",
    "sets and suits": "tracksuit, sweatsuit, snowsuit, pantsuit, set?, co ord, outfit??, costume",
    "headwear": """
        *hat, cap?, caps, beanie, beret, headwear, snapback, visor, fedora, balaclava, bonnet, helmet,
        headband, headdress, turban, hijab, earmuff, top hat, *mutze, gorra, gorro, sombrero, casquette,
        *mossa, *mossor""",
    "accessories": """
        belt?, belts, shawl?, stole, dupatta, bandana, bandanna, tie?, ties, necktie, bow tie, bowtie,
        pocket square, handkerchief, suspenders, braces, sash?, sunglasses, glasses, eyewear, goggle,
        umbrella, scrunchie, hair clip, hair tie, hair accessory, wig, mask?, apron, bib?, veil, keychain,
        key chain, keyring, key ring, lanyard, pin?, patch?, badge, strap?, gaiter, warmer?, wristband,
        gurtel, cinturon, ceinture, cintura??""",
    "gloves and scarves": """
        glove, mitten, mitt, *handschuhe, *scarf, scarves, snood, schal, bufanda, echarpe, sciarpa""",
    "jewellery": """
        jewelry, jewellery, necklace, bracelet, bangle, earring, ring?, rings, pendant, choker?, anklet,
        brooch, cufflink, cuff link, cuff??, charm?, watch?, watches, stud??, hoop??, chain??, locket,
        schmuck, bijoux""",
    "wallets and cases": """
        wallet, card holder, cardholder, coin purse, money clip, case?, luggage tag, luggage??, suitcase,
        toiletry bag, cosmetic bag, makeup bag, make up bag, wash bag, washbag, grooming bag, dopp kit,
        lunch bag, sleeping bag, garment bag, dust bag, gift bag, laundry bag, tea bag, bean bag,
        bag strap, bag charm""",
    "shoe care": """
        shoelace, shoe lace, laces, insole, shoe care, shoe tree, shoe horn, shoe cream, shoe polish,
        shoe cover, shoe accessory, shoe bag, boot bag, cleaner, cleaning kit, care kit, protector,
        shoe brush, shoe box, boot jack, boot wax, sneaker wipe""",
    "gift cards": "gift card, giftcard, gift certificate, gift voucher, voucher, gutschein, carte cadeau",
    "other goods": """
        mug, cup?, bottle, tumbler, flask, candle, poster, art print, wall art, sticker, decal, magnet,
        book?, notebook, journal?, magazine, album, music?, pen?, card?, calendar, blanket, throw?,
        pillow, cushion, towel, rug, mat?, bedding, duvet, curtain, lamp, vase, planter, pot?, furniture,
        table?, chair, sofa, decor, homeware, kitchen?, toy, doll?, puzzle, game?, perfume, fragrance,
        cologne, parfum, toiletry, cosmetic, makeup, skincare, skin care, beauty?, soap, shampoo, lotion,
        serum, lipstick, balm, oil?, spray, polish?, brush?, detergent, rack, hanger, holder, stand?,
        organizer, organiser, hook?, clip?, cover?, liner?, kit??, tool, part?, bracket, binding,
        snowboard?, skis, skateboard?, bike?, bicycle?, saddle?, pedal, tire, tyre, tent, ski boot,
        snowboard boot, ball?, charger, cable?, headphone, speaker, electronics, food, supplement,
        donation, subscription, insurance, service?, sewing pattern, swatch, yarn?, dress form, mannequin,
        floor pump, bike pump, hand pump, air pump, breast pump, water tank, fish tank, spinning top,
        table top, golf tee, top cap, life jacket, dog coat, dog jacket, dog sweater, dog jumper,
        dog hoodie, harness?, leash, other goods, baby transport, baby carrier, baby health, baby safety,
        nursing & feeding, pet supply, home & garden, health & beauty, sporting goods, toys & games,
        arts & entertainment, office supply, vehicles & parts, cameras & optics, business & industrial,
        hardware?, software, media?, tree skirt, bed skirt, shirt stay, quilt?""",
}
_LEADING_GOODS = {
    "swimwear": """
        swim, swimwear, swimming, bikini, tankini, boardshort, board short, bademode, maillot de bain""",
    "nightwear": """
        pyjama, pajama, pijama, pj, sleepwear, nightwear, sleepsuit, sleep short, sleep pant, sleep shirt""",
    "underwear": "lingerie",
    "sets and suits": "conjunto",
}

# Retrieval keeps to a liked item's category, so a garment has one name.
_NAMES = {
    **dict.fromkeys(["t shirt", "tshirt", "tee", "teeshirt"], "t-shirt"),
    **dict.fromkeys(["*pants", "pant", "trouser"], "trousers"),
    **{
        "hoody": "hoodie",
        "tops": "top",
        "jean": "jeans",
        "short": "shorts",
        "boot": "boots",
        "accessory": "accessories",
    },
}

# Phrases whose words would otherwise mislead.
IGNORED = """
    cap sleeve, cap toe, tie dye, tie dyed, tie & dye, tie front, tie neck, tie waist, tie back,
    front tie, waist tie, black tie, roll top, zip top, top handle, top stitch, top quality, top seller,
    top rated, top grain, flat front, paper bag, paperbag, dress up, dress code, address, that, what,
    chat, pin stripe, ring spun, black watch, scarf print, scarf neck, sock fit, shawl collar, swim club,
    apparel & accessories, clothing & accessories, ropa & accesorios, vetements & accessoires,
    bekleidung & accessoires, abbigliamento & accessori, those, whose"""


def _nouns(phrases: str, slots: str, kind: str = "", leads: bool = False) -> dict[str, Noun]:
    nouns = {}
    for entry in map(str.strip, phrases.split(",")):
        phrase = entry.rstrip("?")
        certainty = Certainty(Certainty.SURE - entry.count("?"))
        nouns[phrase] = Noun(
            kind or _NAMES.get(phrase, phrase.lstrip("*")), tuple(slots.split()), certainty, leads
        )
    return nouns


NOUNS: dict[str, Noun] = {
    phrase: noun
    for nouns in (
        *(_nouns(phrases, slots) for slots, phrases in _GARMENTS.items()),
        *(_nouns(phrases, slots, leads=True) for slots, phrases in _NOUN_FIRST.items()),
        *(_nouns(phrases, NO_SLOT, kind) for kind, phrases in _OTHER_GOODS.items()),
        *(_nouns(phrases, NO_SLOT, kind, leads=True) for kind, phrases in _LEADING_GOODS.items()),
        _nouns("one piece??, onepiece??", "none dress top", "swimwear"),
        _nouns("suit?", "none outerwear bottom", "sets and suits"),
        _nouns("tights", "none bottom", "socks"),
    )
    for phrase, noun in nouns.items()
}

# Shops file these with their shoes and bags, so a title that names one outweighs a type.
FILED_WITH_CLOTHES = (
    "wallets and cases",
    "shoe care",
    "socks",
    "gift cards",
    "headwear",
    "gloves and scarves",
)
# These have sizes and titles such as "Triangle Top", so a tag that names one outweighs a title.
NAMED_LIKE_CLOTHES = ("swimwear", "nightwear", "underwear", "shoe care")
