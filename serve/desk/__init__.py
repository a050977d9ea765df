"""What the shop's staff work with: outfits for stylists to judge, and items that match nothing."""
