"""How a network is trained."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Struct

from explorer.constructions.parameters import Parameter, check_declared

Method: TypeAlias = Literal["auto", "sgd", "adam", "l-bfgs", "levenberg-marquardt"]
MOST_EPOCHS = 1_000_000
TITLES = {"sgd": "SGD", "adam": "Adam", "l-bfgs": "L-BFGS", "levenberg-marquardt": "Levenberg-Marquardt"}
OVERFIT = Parameter("Overfit", "Follow every row of a table, noise and all, instead of smoothing")


class Settings(Struct, frozen=True):
    """The rate and the penalties apply to standardised data, so they mean the same in any units."""

    method: Annotated[Method, Parameter("Method", "Auto picks the fastest that suits the size")] = "auto"
    loss: Annotated[
        Literal["auto", "squared", "cross-entropy"],
        Parameter("Loss", "Auto is cross-entropy for classes, and otherwise squared error"),
    ] = "auto"
    rate: Annotated[float, Parameter("Learning rate", "The step size of SGD and Adam", 1e-6, 1000, True)] = (
        0.01
    )
    momentum: Annotated[
        float, Parameter("Momentum", "The share of its last step that SGD or Adam keeps", 0, 0.999)
    ] = 0.9
    batch_size: Annotated[
        int,
        Parameter("Batch size", "Rows per step of SGD and Adam; 0 takes all, or 256 of many", 0, 1_000_000),
    ] = 0
    l1: Annotated[float, Parameter("L1", "The penalty on the sum of the weights' sizes", 0, 1)] = 0.0
    l2: Annotated[float, Parameter("L2", "The penalty on the sum of the weights' squares", 0, 1)] = 0.0
    held_out: Annotated[float, Parameter("Held out", "The share of rows kept for testing", 0, 0.9)] = 0.0
    seed: Annotated[int, Parameter("Seed", "Decides the held-out rows and the batches", 0, 2**31 - 1)] = 0
    epochs: Annotated[int, Parameter("Epochs", "The most passes over the rows", 1, MOST_EPOCHS, True)] = 5000
    overfit: Annotated[bool, OVERFIT] = False

    def __post_init__(self) -> None:
        check_declared(self)
