"""The elements, and the charges that they take in compounds."""

_BY_STATES = {
    (): "He Ne Ar Kr Po At Rn Fr Ra Ac Pa Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og Pm Am",
    (-3, 3, 5): "N P As Sb",
    (-4, 4): "C Si",
    (-2,): "O",
    (-2, 4, 6): "S Se Te",
    (-1,): "F",
    (-1, 1): "H",
    (-1, 1, 3, 5, 7): "Cl Br I",
    (1,): "Li Na K Rb Cs Ag",
    (1, 2): "Cu Hg",
    (1, 3): "Au Tl",
    (2,): "Be Mg Ca Sr Ba Zn Cd",
    (2, 3): "Fe Co Ni Eu Sm Yb",
    (2, 3, 4, 6, 7): "Mn",
    (2, 3, 6): "Cr",
    (2, 4): "Ge Sn Pb Pd Pt",
    (2, 4, 6): "Xe",
    (3,): "B Al Ga In Sc Y La Nd Gd Dy Ho Er Tm Lu Rh Bi",
    (3, 4): "Ti Ce Pr Tb Ir",
    (3, 4, 5): "V",
    (3, 4, 8): "Ru",
    (4,): "Zr Hf Th",
    (4, 5): "Nb Ta",
    (4, 5, 6): "Mo W U Np Pu",
    (4, 6, 7): "Re Tc",
    (4, 8): "Os",
}
# The usual oxidation states. An element that is hardly ever in a compound has none.
STATES: dict[str, tuple[int, ...]] = {
    symbol: states for states, symbols in _BY_STATES.items() for symbol in symbols.split()
}
# The bonds that an atom makes in an organic molecule.
VALENCES = {"C": 4, "Si": 4, "N": 3, "P": 3, "B": 3, "O": 2, "S": 2, "Se": 2} | dict.fromkeys(
    ["H", "F", "Cl", "Br", "I", "Li", "Na", "K"], 1
)
