"""A pytest plugin that adds an activation as docs/architecture.md says, before the program is imported."""

import numpy as np

from explorer.exchange.activation_names import FOREIGN_NAMES, ForeignNames
from explorer.network.activation_specs import SPECS, ActivationSpec

SPECS["hard_swish"] = ActivationSpec(
    "smooth rectifier",
    value=lambda z, _: z * (z + 3).clip(0, 6) / 6,
    derivative=lambda z, a, _: np.select([z <= -3, z <= 3], [0, z / 3 + 0.5], 1),
    symbol=r"\mathrm{hswish}",
    latex=r"z\,\min(\max(0, z + 3), 6) / 6",
    formula="x*relu6(x + 3)/6",
    title="hard swish",
    turns=(-3, 3),
)
FOREIGN_NAMES["hard_swish"] = ForeignNames(
    "HardSwish", "nn.functional.hardswish", "Hardswish", "hard_silu", "z * np.clip(z + 3, 0, 6) / 6"
)
