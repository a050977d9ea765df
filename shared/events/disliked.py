"""The most disliked items, and how their outfits fare (Fig. 8 of the BOXREC paper)."""

from msgspec import Struct

from boxrec.shared.events.database import Database

PLOTTED = 10


class Disliked(Struct, frozen=True):
    """Each count is of visitors' latest words."""

    id: str
    dislikes: int  # of the item alone
    liked_outfits: int
    disliked_outfits: int


_QUERY = f"""
    with latest as materialized (
        select items, slots like '% %' as is_outfit, kind = 'like' as liked, max(at) from feedback
        where kind in ('like', 'dislike') and +at >= ? group by visitor, items
    ), counted as (
        select value as id, sum(not is_outfit and not liked) as dislikes,
            sum(is_outfit and liked) as liked_outfits, sum(is_outfit and not liked) as disliked_outfits
        from latest, json_each(items) group by value having dislikes
        order by dislikes desc, value limit {PLOTTED}
    )
    select json_object(
        'id', id, 'dislikes', dislikes, 'liked_outfits', liked_outfits, 'disliked_outfits', disliked_outfits
    ) from counted"""


def most_disliked(database: Database, since: int) -> list[Disliked]:
    """Those in most liked outfits first, as in the paper."""
    found = database.values(_QUERY, since, kind=Disliked)
    return sorted(found, key=lambda item: (-item.liked_outfits, -item.dislikes, item.id))
