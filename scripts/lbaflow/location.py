"""Where the workflow's files are."""

from pathlib import Path


def snakefile() -> Path:
    """The Snakefile of this checkout or, in an installed package, the one that the wheel ships."""
    beside_package = Path(__file__).resolve().parents[1]
    in_checkout = beside_package.parent / "Snakefile"
    return in_checkout if in_checkout.is_file() else beside_package / "lbaflow_workflow" / "Snakefile"
