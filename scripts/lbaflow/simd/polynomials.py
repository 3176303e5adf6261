"""Least-squares polynomials on Chebyshev nodes, lowest power first. tests/test_determinism.py has their recipe.

They are written out because a fit's last digits depend on the BLAS of the process that makes it. Cached code would
then round otherwise than newly compiled code, and one seed would give two sets of draws.
"""

import math
from typing import NamedTuple


class Polynomial(NamedTuple):
    single: tuple[float, ...]
    double: tuple[float, ...]


# For x within log(2)/2 of zero.
EXPM1_OVER_X = Polynomial(
    single=(1.000000011099817, 0.4999936076108179, 0.16666503105916194, 0.0418768995186935, 0.008369327000435007),
    double=(
        1.0,
        0.49999999999793915,
        0.1666666666662887,
        0.0416666668938034,
        0.00833333336301109,
        0.0013888821195036437,
        0.0001984119569049708,
        2.487639528345604e-05,
        2.763067362263708e-06,
    ),
)

# 2 atanh(r)/r, where r^2 = x + SQUARE_RADIUS.
SQUARE_RADIUS = (3 - 2 * math.sqrt(2)) ** 2 / 2
LOG_SERIES = Polynomial(
    single=(2.00989999255523, 0.6786787549934109, 0.41296188350598756),
    double=(
        2.0098999939408126,
        0.6786301345777489,
        0.4129107188400668,
        0.2992014247865817,
        0.2361726445922273,
        0.19608754587590227,
    ),
)

# p in: Mills ratio = y + 4 y^2 + p y^3, where y = 1/(z + 4) = x + 1/8.
MILLS_REMAINDER = Polynomial(
    single=(
        25.165975173992763,
        121.50570171802056,
        420.19202510879063,
        828.5661636917978,
        -501.9100024824736,
        -7064.7062294004445,
        3204.4883156859096,
    ),
    double=(
        25.16602005166436,
        121.51438547805886,
        419.9420865401544,
        824.3883269051438,
        -380.0658302095949,
        -7042.775968204508,
        -9326.470225152936,
        51336.40177638159,
        134179.1359271349,
        -464627.38886190846,
        -1442975.0953617357,
        5391053.6131599825,
        9900874.214073336,
        -52872234.9753603,
        30547473.110760257,
    ),
)
