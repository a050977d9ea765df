"""What a shop's export does not say."""

import re
from dataclasses import dataclass

from boxrec.shared.errors import BoxrecError


@dataclass(frozen=True)
class Settings:
    mapping: str | None = None  # a file that names columns, and overrides slots and audiences
    currency: str | None = None
    shop_url: str | None = None  # for links to products
    inventory: str | None = None  # Shopify's inventory export
    variant_ids: str | None = None  # a file of Shopify's variant ids

    def link(self, path: str) -> str | None:
        """A page of the shop, whose address may have been given without `https://`."""
        if self.shop_url is None:
            return None
        if not (found := re.fullmatch(r"(?i)(https?://)?([\w.-]+(:\d+)?(/[^\s?#]*)?)", self.shop_url)):
            raise BoxrecError(f'--shop-url "{self.shop_url}" is not an address such as https://shop.example')
        return f"{found[1] or 'https://'}{found[2].rstrip('/')}{path}"
