"""The question "How many neurons do I need?": its ε, and what each family of networks has answered."""

from math import inf
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from explorer.document.id_runs import RunNumber
from explorer.document.model import Model

AnswerFamily: TypeAlias = Literal["towers", "relu", "ridges", "fewest", "deep"]
AnswerRow: TypeAlias = AnswerFamily | Literal["bound"]
"""The last is no network, but the fewest ReLUs that one hidden layer could do with."""
FAMILY_TITLES: dict[AnswerRow, str] = {
    "towers": "Towers",
    "relu": "ReLU pieces",
    "ridges": "Ridges",
    "fewest": "Fewest found",
    "deep": "Compiled",
    "bound": "Lower bound",
}


class Answer(Struct, frozen=True, omit_defaults=True):
    """A family's network that is proven to be within ε, or else why it has none."""

    family: AnswerRow
    model: Model | None = None
    neurons: RunNumber = 0
    layers: RunNumber = 0
    bound: Annotated[float, Meta(ge=0)] = 0.0
    note: str = ""
    """What the network is made of, or why there is none."""
    final: bool = True
    """If not, the search might still find a smaller one."""

    @property
    def rank(self) -> tuple[float, int]:
        """The best answer has the fewest neurons, and then the fewest layers."""
        return (self.neurons if self.model else inf), self.layers


class Question(Struct, frozen=True, omit_defaults=True):
    tolerance: Annotated[float, Meta(gt=0)]
    followed: AnswerFamily | Literal["best"] | None = None
    """Whose answers become the scene's network as they arrive. None once the user has changed the network."""
    answers: tuple[Answer, ...] = ()
    """At most one for each family, the best first."""

    def answer(self, family: AnswerRow | Literal["best"] | None) -> Answer | None:
        return next((each for each in self.answers if family in (each.family, "best")), None)

    def unanswered(self, tolerance: float | None = None) -> "Question":
        """The same question without its answers, perhaps for another ε."""
        return Question(tolerance or self.tolerance, self.followed)
