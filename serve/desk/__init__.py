"""What the shop's staff work with: outfits for stylists to judge, their verdicts, and unmatched items."""
