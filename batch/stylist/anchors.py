"""Where the stylist's prompts lie among CLIP's embeddings of photos."""

from typing import Any

from torch import Tensor

from boxrec.batch.encoders import loading
from boxrec.batch.stylist.cues import prompts

TOKENS = 16  # CLIP pads to 77, and no token sees a later one


def embed_prompts(repository: str) -> dict[str, Tensor]:
    import open_clip

    with loading(repository):
        clip: Any = open_clip.create_model(f"hf-hub:{repository}", require_pretrained=True)
        tokenise = open_clip.get_tokenizer(f"hf-hub:{repository}")
    clip.eval().requires_grad_(False)
    clip.positional_embedding.data = clip.positional_embedding[:TOKENS]
    clip.attn_mask = clip.attn_mask[:TOKENS, :TOKENS]
    return {
        name: clip.encode_text(tokenise(texts, TOKENS), normalize=True) for name, texts in prompts().items()
    }
