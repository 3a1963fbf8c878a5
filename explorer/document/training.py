"""What a scene keeps of training: the settings, the last loss curve, comparisons, and a cascade."""

from msgspec import Struct

from explorer.document.growth import GrowthState, Race
from explorer.document.id_runs import RunNumber
from explorer.document.scaling import Scaling
from explorer.document.shape_comparison import ShapeComparison
from explorer.learning.cascade.options import CascadeOptions
from explorer.learning.settings import Settings
from explorer.network.network import Network


class Losses(Struct, frozen=True):
    """A loss curve. Late epochs are thinned out."""

    points: tuple[tuple[RunNumber, float, float | None], ...] = ()
    """Each an epoch, its loss, and the loss on the held-out share if there is one."""
    at: RunNumber | None = None
    """The epoch on show, if the run has been rewound."""


class ComparedRun(Struct, frozen=True):
    title: str
    network: Network
    error: str
    """In words."""
    losses: Losses


class Training(Struct, frozen=True, omit_defaults=True):
    settings: Settings = Settings()
    losses: Losses = Losses()
    contenders: tuple[ComparedRun, ...] = ()
    """A network as it was, trained further, and trained from random weights."""
    contest: ShapeComparison | None = None
    cascade: CascadeOptions = CascadeOptions()
    growth: GrowthState | None = None
    race: Race | None = None
    scaling: Scaling | None = None

    def without_results(self) -> "Training":
        """For another target: the settings, and none of the results."""
        return Training(self.settings, cascade=self.cascade)
