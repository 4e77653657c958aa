"""Random problems, and their answers by plain enumeration. It shares no arithmetic with the product."""

from functools import cached_property
from itertools import combinations, pairwise
from statistics import NormalDist

import numpy as np
import pandas as pd
import xgboost
from safetensors.numpy import save_file

OXIDES = ["sio2", "al2o3", "fe2o3", "cao"]
GJ = 4.1868e-3


def random_yard(random, coals):
    moisture, ash = random.uniform(6, 30, coals), random.uniform(3, 16, coals)
    gcv = random.uniform(6800, 8200, coals) * (1 - (moisture + ash) / 100)
    oxides = 90 * random.dirichlet([10, 5, 3, 2], coals)
    yard = pd.DataFrame(
        {
            "coal": [f"C{number:02}" for number in range(coals)],
            "group": np.resize(["high", "low"], coals),
            "price": gcv * random.uniform(0.011, 0.019, coals),
            "stock": random.uniform(300, 4000, coals),
            "gcv": gcv,
            "moisture": moisture,
            "ash": ash,
            "sulfur": random.uniform(0.2, 2.0, coals),
            **dict(zip(OXIDES, oxides.T, strict=True)),
            "mgo": random.uniform(0.5, 3, coals),
            "na2o": random.uniform(0.2, 2, coals),
            "k2o": random.uniform(0.2, 2, coals),
            "tio2": random.uniform(0.5, 1.5, coals),
        }
    )
    return yard.round(2)


class Models:
    """A jagged tree model of HT and a network of NOx, saved for the product and kept native here."""

    def __init__(self, folder, seed, trees=12):
        random = np.random.default_rng(seed)
        points = 90 * random.dirichlet([10, 5, 3, 2], 400)
        target = 1200 + 6 * points[:, 1] - 5 * points[:, 2] + random.normal(0, 25, 400)
        self.trees = xgboost.XGBRegressor(n_estimators=trees, max_depth=7, n_jobs=1).fit(points, target)
        self.trees.save_model(folder / "ht.json")
        # CaO has another denominator than the rest. Without it, the network gives cuts.
        self.inputs = ["gcv", "sulfur", "ash" if seed == 2 else "cao", "moisture"]
        sizes = [4, 10, 20, 6, 1]
        self.layers = [
            (random.normal(0, (2 / a) ** 0.5, (b, a)), random.normal(0.1, 0.3, b)) for a, b in pairwise(sizes)
        ]
        weight = self.layers[0][0] / [600, 0.4, 4, 5]
        self.layers[0] = weight, self.layers[0][1] - weight @ [5400, 1.1, 9, 18]
        self.layers[-1] = 20 * self.layers[-1][0], self.layers[-1][1] + 150
        arrays = {
            f"{2 * n}.{key}": part
            for n, layer in enumerate(self.layers)
            for key, part in zip(("weight", "bias"), layer, strict=True)
        }
        save_file(arrays, folder / "nox.safetensors")
        self.spec = {
            "ht": {"file": str(folder / "ht.json"), "inputs": OXIDES, "margin": 15},
            "nox": {"file": str(folder / "nox.safetensors"), "inputs": self.inputs, "margin": 2},
            "sox": {"margin": 4},
        }

    @cached_property
    def leaf_values(self):
        frame = self.trees.get_booster().trees_to_dataframe().query("Feature == 'Leaf'")
        values = np.zeros((frame.Tree.max() + 1, frame.Node.max() + 1))
        values[frame.Tree, frame.Node] = frame.Gain.astype(np.float32)
        return values

    def ht(self, points):
        """Summed in float64 from the leaves that XGBoost itself picks, so that ties stay ties."""
        booster, values = self.trees.get_booster(), self.leaf_values
        leaves = booster.predict(xgboost.DMatrix(points), pred_leaf=True).astype(int)
        return float(self.trees.intercept_[0]) + values[np.arange(len(values)), leaves].sum(axis=1)

    def nox(self, points):
        for weight, bias in self.layers[:-1]:
            points = np.maximum(points @ weight.T + bias, 0)
        return (points @ self.layers[-1][0].T + self.layers[-1][1])[:, 0]


def lattice(coals, most, steps, least=1):
    """Every blend, as fractions."""
    blends = []
    for size in range(1, min(most, coals) + 1):
        cuts = np.array(list(combinations(range(1, steps), size - 1)), int).reshape(-1 if size > 1 else 1, size - 1)
        counts = np.diff(cuts, prepend=0, append=steps, axis=1)
        counts = counts[counts.min(axis=1) >= least]
        for members in combinations(range(coals), size):
            blends.append(np.zeros((len(counts), coals)))
            blends[-1][:, members] = counts / steps
    return np.concatenate(blends)


def measure(yard, shares, models=None, heat=None, assayed=None):
    ash = shares * yard.ash.to_numpy()
    table = {name: shares @ yard[name].to_numpy() for name in ("price", "gcv", "moisture", "ash", "sulfur")}
    table |= {name: ash @ yard[name].to_numpy() / ash.sum(axis=1) for name in (*OXIDES, "mgo", "na2o", "k2o", "tio2")}
    table["cost_per_t"], table["cost_per_gj"] = table["price"], table["price"] / (table["gcv"] * GJ)
    table["sox"] = 1.998e6 * table["sulfur"] / 100 / (0.345 * GJ * table["gcv"]) / 2.858
    bases = sum(table[name] for name in ("fe2o3", "cao", "mgo", "na2o", "k2o"))
    table["base_acid"] = bases / (table["sio2"] + table["al2o3"] + table["tio2"])
    table["slagging_index"] = table["base_acid"] * table["sulfur"] * 100 / (100 - table["moisture"])
    if heat:
        tonnes = shares * (heat / (table["gcv"] * GJ))[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            table["days_of_cover"] = np.where(shares > 0, yard.stock.to_numpy() / tonnes, np.inf).min(axis=1)
    if models:
        table["ht"] = models.ht(np.column_stack([table[name] for name in OXIDES]))
        table["nox"] = models.nox(np.column_stack([table[name] for name in models.inputs]))
        if "ht" in yard:
            assayed = yard if assayed is None else assayed
            misses = (assayed.ht - models.ht(assayed[OXIDES].to_numpy())).fillna(0).to_numpy()
            table["ht"] += ash @ misses / ash.sum(axis=1)
    return table


def deviation(scenario, name, level, shares, models):
    """Of a limit's `weight × (value - level)` summed over the coals, from assay and feeder error."""

    def weights(yard):
        dry = (100 - yard.moisture) / measure(yard, np.eye(len(yard)))["base_acid"]
        return {"sox": yard.gcv, "fe2o3": yard.ash, "ht": yard.ash, "slagging_index": dry}.get(
            name, yard.gcv / yard.gcv
        ).to_numpy()

    def terms(yard):
        return weights(yard) * (measure(yard, np.eye(len(yard)), models, assayed=scenario["coals"])[name] - level)

    yard, risk = scenario["coals"], scenario["risk"]
    variance = (shares > 0) @ (risk["feeder"] / 100 * terms(yard)) ** 2
    for source, spread in risk["spread"].items():
        step = yard[source] * float(spread[:-1]) / 100 if isinstance(spread, str) else spread
        variance += shares**2 @ (terms(yard.assign(**{source: yard[source] + step})) - terms(yard)) ** 2
    return np.sqrt(variance) / (shares @ weights(yard))


def meets_limits(scenario, table, shares, models):
    met = np.ones(len(shares), bool)
    for name, spec in scenario.get("limits", {}).items():
        confidence = spec.get("confidence", scenario.get("confidence", 0.9))
        for side, sign in [(side, sign) for side, sign in (("min", -1), ("max", 1)) if side in spec]:
            margin = scenario.get("models", {}).get(name, {}).get("margin", 0)
            if "risk" in scenario and confidence != "nominal":
                margin = np.hypot(
                    margin, NormalDist().inv_cdf(confidence) * deviation(scenario, name, spec[side], shares, models)
                )
            met &= sign * (table[name] - spec[side]) + margin <= 1e-9 * abs(spec[side])
    return met


def allowed_blends(scenario, models=None):
    """Shares, and the table of their properties."""
    yard, rules, heat = scenario["coals"], scenario["blend"], scenario.get("heat")
    steps = rules.get("parts") or 100 // rules["step"]
    shares = lattice(len(yard), rules["max_coals"], steps, max(1, int(np.ceil(rules["min_share"] * steps / 100))))
    table, used, column = (
        measure(yard, shares, models, heat),
        shares > 0,
        {name: at for at, name in enumerate(yard.coal)},
    )
    keep = meets_limits(scenario, table, shares, models) & ~used[:, yard.stock == 0].any(axis=1)
    keep &= table["days_of_cover"] >= 1 if heat else True
    for name in rules.get("exclude", ()):
        keep &= ~used[:, column[name]]
    for name, span in rules.get("shares", {}).items():
        keep &= (
            abs(
                100 * shares[:, column[name]]
                - np.clip(100 * shares[:, column[name]], span.get("min", 0), span.get("max", 100))
            )
            < 1e-9
        )
    for pair in rules.get("apart", ()):
        keep &= used[:, [column[name] for name in pair]].sum(axis=1) < 2
    for name, group in rules.get("groups", {}).items():
        members = (yard.group == name).to_numpy()
        keep &= (group.get("min", 0) <= used[:, members].sum(axis=1)) & (
            used[:, members].sum(axis=1) <= group.get("max", 9)
        )
        weights = shares * (yard.gcv.to_numpy() if group.get("by") == "energy" else 1)
        keep &= 100 * weights[:, members].sum(axis=1) / weights.sum(axis=1) <= group.get("max_share", 100) + 1e-9
    if rules.get("feeder_proof"):
        rows, givers, takers = np.nonzero(keep[:, None, None] & used[:, :, None] & used[:, None, :])
        slips = np.minimum(shares[rows, givers, None], rules["feeder_proof"] / 100)
        moved = shares[rows] + (np.eye(len(yard))[takers] - np.eye(len(yard))[givers]) * slips
        if len(rows):
            keep[rows[~meets_limits(scenario, measure(yard, moved, models, heat), moved, models)]] = False
    return shares[keep], {name: values[keep] for name, values in table.items()}


def random_scenario(seed, models, tightest=0.3):
    """Each limit bars up to that part of the random blends, so that they bind and sometimes conflict."""
    random = np.random.default_rng(seed)
    most = int(random.choice([1, 2, 3, 4, 4, 4, 5, 6]))
    coals = int(random.integers(max(most, 4), 8))
    yard = random_yard(random, coals)
    step = int(random.choice({1: [1], 2: [1, 2], 3: [1, 2, 5], 4: [2, 4, 5], 5: [4, 5], 6: [5]}[most]))
    blend = {"max_coals": most, "min_share": int(random.choice([0, 5, 10])), "step": step}
    scenario = {"coals": yard, "models": models.spec, "blend": blend, "limits": {}}

    def sometimes(chance=0.25):
        return random.random() < chance

    if sometimes():
        yard.iloc[1, 1:] = yard.iloc[0, 1:]  # twin piles
    if sometimes():
        yard["ht"] = np.where(random.random(coals) < 0.7, random.integers(1150, 1400, coals), np.nan)
    if sometimes(0.15):
        yard.loc[2, "stock"] = 0
    if sometimes(0.15):
        blend["parts"] = int(random.integers(3, 9))
        del blend["step"]
    if sometimes(0.4):
        scenario["heat"] = int(random.integers(20_000, 90_000))
    if sometimes():
        options = [
            {"high": {"min": 1, "max": 2}, "low": {"min": 1}},
            {"high": {"max_share": 45, "by": "energy"}},
            {"high": {"max": 1}},
        ]
        blend["groups"] = options[random.integers(3)] if (yard.group == "low").any() else {}
    if sometimes():
        blend["shares"] = {"C03": {"min": 15, "max": 60}, "C00": {"max": 35}}
    if sometimes(0.15):
        blend["exclude"] = ["C01"]
    if sometimes(0.2):
        blend["apart"] = [["C00", "C02"], ["C01", "C03"]]
    if sometimes(0.12):
        blend["feeder_proof"] = [True, 2.5][seed % 2]
    if sometimes(0.5):
        spread = {"gcv": "1%", "ash": 0.5, "sulfur": "6%", "fe2o3": "5%", "cao": 0.3}
        scenario["risk"] = {"spread": spread, "feeder": float(random.choice([0, 0.5, 2]))}
        scenario["confidence"] = float(random.choice([0.8, 0.9, 0.97]))
    sample = measure(yard, random.dirichlet(np.full(coals, 0.4), 200), models)
    for name, side in [
        ("gcv", "min"),
        ("ash", "max"),
        ("fe2o3", "max"),
        ("sox", "max"),
        ("ht", "min"),
        ("ht", "max"),
        ("nox", "max"),
        ("nox", "min"),
        ("slagging_index", "max"),
    ]:
        if sometimes(0.4):
            level = random.uniform(0.05, tightest)
            scenario["limits"].setdefault(name, {})[side] = float(
                np.quantile(sample[name], level if side == "min" else 1 - level).round(3)
            )
    for name in sorted({"gcv", "ash"} & scenario["limits"].keys()) if "risk" in scenario else ():
        scenario["limits"][name] |= {"confidence": [0.5, 0.99, "nominal"][seed % 3]} if seed % 4 == 0 else {}
    return scenario, random
