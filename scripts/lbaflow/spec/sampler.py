"""The settings that say how to sample a posterior."""

from typing import Literal, Self

from pydantic import Field, model_validator

from lbaflow.settings import Settings


class Sampler(Settings):
    """How a posterior is sampled."""

    method: Literal["auto", "de"] = "auto"
    """`auto` runs until it has converged. `de` is plain DE-MCMC of a fixed length."""
    chains: int = Field(default=4, ge=2, le=1000)
    """The number of chains. `de` needs at least 3, and has no default."""
    ess: int = Field(default=400, ge=100, le=100_000)
    """The bulk and tail effective sample size that every parameter must reach."""
    max_iterations: int = Field(default=100_000, ge=100)
    """`auto` only: the budget of iterations per chain, burn-in included."""
    iterations: int | None = Field(default=None, ge=4, le=10_000_000)
    """`de` only: the length of each chain, burn-in included."""
    burn_in: int | None = Field(default=None, ge=0)
    """`de` only: how many iterations are dropped."""

    @model_validator(mode="after")
    def _settings_can_work(self) -> Self:
        if self.method == "auto":
            if self.iterations is not None or self.burn_in is not None:
                raise ValueError("iterations and burn_in belong to `method: de`; the default sampler chooses its own")
        elif self.iterations is None or self.burn_in is None or "chains" not in self.model_fields_set:
            raise ValueError("`method: de` needs chains, iterations and burn_in")
        elif self.chains < 3:
            raise ValueError("chains must be at least 3 for `method: de`: each proposal uses two other chains")
        elif self.iterations - self.burn_in < 4:
            raise ValueError("burn_in must be at least 4 less than iterations, or no draws are left")
        return self
