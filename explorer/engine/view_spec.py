"""What it takes to be a view: a job that draws a scene."""

from collections.abc import Callable
from dataclasses import dataclass

from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Results


@dataclass(frozen=True)
class ViewSpec:
    title: str
    job: Callable[[Request], Results]
    applies: Callable[[Scene], bool] = lambda _: True
    needs: str = ""
    """What it takes to apply."""
    as_built: bool = False
    """Whether it shows the network as it was built, rather than as it is plotted."""
