"""The models of a trial. A family is one folder here, and one entry in FAMILIES. Imports no numerical library."""

from lbaflow.families.lba import LBA

FAMILIES = {family.name: family for family in [LBA]}
DEFAULT_FAMILY = LBA.name
