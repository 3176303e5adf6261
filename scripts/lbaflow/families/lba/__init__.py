"""The linear ballistic accumulator."""

from lbaflow.families.declaration import Declaration, Family, Measure
from lbaflow.settings import Prior


def _positive(location: tuple[float, float], scale: tuple[float, float]) -> Prior:
    return Prior(location=location, scale=scale, truncated=True)


def _real(location: tuple[float, float], scale: tuple[float, float]) -> Prior:
    return Prior(location=location, scale=scale, truncated=False)


def _describe(choices: int, positive_drift: bool) -> str:
    drifts = "normals truncated at zero" if positive_drift else "untruncated normals"
    return (
        f"They were fitted with the linear ballistic accumulator (Brown & Heathcote, 2008), as a race of {choices} "
        "accumulators. Start points were uniform from 0 to A, the threshold was A + B, mean drifts were vc for the "
        "correct accumulator and ve for any other, and t0 was the non-decision time. Drifts varied from trial to trial "
        f"as {drifts}, with an SD of sv for the correct accumulator, and of 1 for any other."
    )


_DISTANCE, _DISTANCE_SHIFT = _positive((1, 2), (1, 1)), _real((0, 1), (1, 2))
_DRIFT_SHIFT, _SMALL_SHIFT = _real((0, 3), (1, 1)), _real((0, 0.5), (1, 3))

LBA = Family(
    name="lba",
    title="Linear ballistic accumulator",
    parameters=(
        Declaration(
            "A",
            "the range of start points",
            "positive",
            _DISTANCE,
            _DISTANCE_SHIFT,
            scales_with_time=True,
            role="start",
        ),
        Declaration(
            "B",
            "the gap from the start points to the threshold",
            "positive",
            _DISTANCE,
            _DISTANCE_SHIFT,
            scales_with_time=True,
            role="threshold",
        ),
        Declaration(
            "vc", "the correct accumulator's mean drift", "real", _real((3, 3), (1, 1)), _DRIFT_SHIFT, role="drift"
        ),
        Declaration(
            "ve", "each other accumulator's mean drift", "real", _real((1, 3), (1, 1)), _DRIFT_SHIFT, role="drift"
        ),
        Declaration(
            "t0",
            "the non-decision time, in seconds",
            "positive",
            _positive((0.3, 0.3), (1, 3)),
            _SMALL_SHIFT,
            scales_with_time=True,
            role="non_decision",
        ),
        Declaration(
            "sv",
            "the correct accumulator's drift SD",
            "positive",
            _positive((1, 1), (1, 2)),
            _SMALL_SHIFT,
            role="error_speed",
            default=1.0,
            may_be_zero=False,
        ),
    ),
    measures=(
        Measure("caution", "B + A/2", ("A", "B"), lambda A, B: B + A / 2),
        Measure(
            "sensitivity",
            "vc - ve, over the root mean square of their drift SDs",
            ("vc", "ve", "sv"),
            lambda vc, ve, sv: (vc - ve) / ((sv**2 + 1) / 2) ** 0.5,
        ),
    ),
    findings={"caution": "Caution", "sensitivity": "Sensitivity", "t0": "Non-decision time (t0, in seconds)"},
    describe=_describe,
    reference=(
        "Brown, S. D., & Heathcote, A. (2008). The simplest complete model of choice response time: Linear ballistic "
        "accumulation. Cognitive Psychology, 57, 153-178."
    ),
    not_all_zero=("A", "B"),
)
