"""What a scene keeps of training: the settings, the last loss curve, comparisons, and a cascade."""

from msgspec import Struct

from explorer.document.growth import Moment, Race
from explorer.document.id_runs import Count
from explorer.document.scaling import Scaling
from explorer.document.shape_comparison import Contest
from explorer.learning.cascade.options import Options
from explorer.learning.settings import Settings
from explorer.network.network import Network


class Losses(Struct, frozen=True):
    """A loss curve. Late epochs are thinned out."""

    points: tuple[tuple[Count, float, float | None], ...] = ()
    """Each an epoch, its loss, and the loss on the held-out share if there is one."""
    at: Count | None = None
    """The epoch on show, if the run has been rewound."""


class Contender(Struct, frozen=True):
    title: str
    network: Network
    error: str
    """In words."""
    losses: Losses


class Training(Struct, frozen=True, omit_defaults=True):
    settings: Settings = Settings()
    losses: Losses = Losses()
    contenders: tuple[Contender, ...] = ()
    """A network as it was, trained further, and trained from random weights."""
    contest: Contest | None = None
    cascade: Options = Options()
    growth: Moment | None = None
    race: Race | None = None
    scaling: Scaling | None = None

    def afresh(self) -> "Training":
        """For another target: the settings, and none of the results."""
        return Training(self.settings, cascade=self.cascade)
