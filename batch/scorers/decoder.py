"""The BOXREC paper's mutual-attention decoder for one slot pair. Names follow its equations."""

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, leaky_relu

DROPOUT = 0.3


class Decoder(nn.Module):
    def __init__(self, depth: int, words: int, joint: int, shared: int) -> None:
        super().__init__()
        self.w_d = _xavier(depth, depth)
        self.u_d = _xavier(depth, depth)
        self.v_d = nn.Parameter(_xavier(1, depth)[0].detach())
        self.w_p = _xavier(joint, depth)
        self.w_e = _xavier(words, joint)  # transposed; row 0 is padding
        self.w_s = _xavier(shared, joint)
        self.u_s = _xavier(shared, joint)
        self.w_r = _xavier(2, shared)

    @property
    def readout(self) -> Tensor:
        """Eq. 11: a softmax over two logits is the sigmoid of their difference."""
        return self.w_r[1] - self.w_r[0]

    def text(self, words: Tensor) -> Tensor:
        """Eq. 8."""
        return nn.functional.embedding_bag(words, self.w_e, mode="sum", padding_idx=0)

    def attention(self, regions: Tensor, partner: Tensor) -> Tensor:
        """Eq. 2 to 4: a weight for each region. Both maps are (pairs, regions, depth)."""
        query = partner.mean(dim=1) @ self.u_d.T
        return (torch.tanh(regions @ self.w_d.T + query[:, None]) @ self.v_d).softmax(dim=1)

    def visual(self, regions: Tensor, partner: Tensor) -> Tensor:
        """Eq. 2 to 7, pair by pair."""
        weights = self.attention(regions, partner)
        return torch.relu((weights[:, None] @ regions)[:, 0] @ self.w_p.T)

    def match(self, first: Tensor, second: Tensor) -> Tensor:
        """Eq. 9 to 11, from each item's visual vector plus its text vector."""
        first, second = latent(first, self.training), latent(second, self.training)
        return leaky_relu(first @ self.w_s.T + second @ self.u_s.T) @ self.readout


def latent(summed: Tensor, training: bool) -> Tensor:
    """Eq. 9."""
    return dropout(torch.tanh(summed), DROPOUT, training)


def _xavier(rows: int, columns: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(rows, columns)))
