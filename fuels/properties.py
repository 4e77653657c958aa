"""The table of properties. It drives the reader, the checks, the scenario schema and the reports."""

from dataclasses import dataclass
from math import inf
from typing import Literal

Mixing = Literal["mass", "ash", "none"]
Range = tuple[float, float]


@dataclass(frozen=True)
class Property:
    """A value outside `usual` gets a warning, and one outside `possible` cannot be planned with.

    `aliases` are headers, separated by `|`; case, accents, spaces and punctuation do not count.
    `symbols` are aliases that may run straight into a basis, as in Vdaf.
    """

    name: str
    label: str
    unit: str
    mixing: Mixing = "mass"
    has_basis: bool = False
    usual: Range = (-inf, inf)
    possible: Range = (-inf, inf)
    aliases: str = ""
    symbols: str = ""


def _part(name: str, label: str, usual: Range, most: float, aliases: str, symbols: str = "") -> Property:
    return Property(name, label, "%", "mass", True, usual, (0, most), aliases, symbols)


def _oxide(label: str, most: float, aliases: str) -> Property:
    return Property(label.lower(), label, "%", "ash", False, (0, most), (0, 100), aliases)


def _fusion(name: str, label: str, aliases: str) -> Property:
    return Property(name, label, "degC", "mass", False, (900, 1700), (500, 1850), aliases)


def _field(name: str, label: str, unit: str, aliases: str) -> Property:
    return Property(name, label, unit, "none", aliases=aliases)


# fmt: off
_COAL = [
    Property("price", "Price", "/t", aliases=(
        "cost|fuel cost|fuel price|unit price|unit cost|landed cost|价格|单价|煤价|原煤价|到厂价|入厂价|含税价"
        "|가격|단가|harga|cena|koszt")),
    Property("stock", "Stock", "t", "none", possible=(0, inf), aliases=(
        "stocks|inventory|on hand|available|availability|quantity|qty|tonnes|tonnage|tons|amount|库存|库存量|存量"
        "|存煤量|数量|재고|재고량|수량|stok|persediaan|jumlah|tonase|zapas|zapasy|ilość"
        "|balance|stock balance|结存|저탄량|saldo|stan magazynowy")),
    Property("gcv", "Gross calorific value", "kcal/kg", "mass", True, (1500, 8700), (500, 9500), (
        "hhv|gross calorific value|gross cv|higher heating value|high heating value|gross heating value"
        "|heat content|gross specific energy|高位发热量|高位热值|고위발열량|총발열량|nilai kalor kotor|nilai kalor atas"
        "|ciepło spalania"), "qgr|qgrv|qs"),
    Property("ncv", "Net calorific value", "kcal/kg", "mass", True, (1000, 8500), (300, 9300), (
        "lhv|net calorific value|net cv|lower heating value|net heating value|net specific energy|低位发热量"
        "|低位热值|저위발열량|순발열량|nilai kalor bersih|nilai kalor bawah|wartość opałowa"), "qnet|qnetv|qnetp|qi"),
    Property("moisture", "Total moisture", "%", usual=(0.3, 65), possible=(0, 80), symbols="m|w|wt", aliases=(
        "tm|mt|total moisture|h2o|water|全水|全水分|水分|전수분|총수분|수분|kadar air|kadar air total|air total"
        "|kelembaban|wilgoć|wilgoć całkowita|wilgotność")),
    Property("inherent_moisture", "Inherent moisture", "%", usual=(0.2, 40), possible=(0, 60), aliases=(
        "im|residual moisture|moisture in analysis sample|内水|内在水分|分析水|고유수분|air bawaan|air lembab"
        "|wilgoć analityczna|wilgoć higroskopijna")),
    Property("equilibrated_moisture", "Equilibrated moisture", "%", usual=(0.2, 45), possible=(0, 70), aliases=(
        "em|equilibrium moisture")),
    _part("ash", "Ash", (0.7, 55), 90, "ac|standard ash|灰分|灰份|회분|abu|kadar abu|popiół", "a"),
    _part("volatile_matter", "Volatile matter", (1, 85), 95, (
        "vm|volatile|volatiles|挥发分|挥发份|휘발분|zat terbang|części lotne|części lotnych"), "v|vm"),
    _part("fixed_carbon", "Fixed carbon", (4, 95), 100, (
        "carbon fixed|固定碳|고정탄소|karbon tetap|karbon tertambat"), "fc"),
    _part("sulfur", "Sulfur", (0.03, 9), 25, (
        "ts|sulphur|total sulfur|total sulphur|硫|硫分|硫份|全硫|含硫量|유황|유황분|황분|전유황|belerang|siarka|siarki"
        "|siarka całkowita"), "s|st"),
    _part("carbon", "Carbon", (15, 95), 100, "碳|탄소|karbon", "c"),
    _part("hydrogen", "Hydrogen", (0.5, 7.5), 15, "氢|수소|hidrogen|wodór", "h"),
    _part("nitrogen", "Nitrogen", (0.03, 4), 12, "氮|질소|azot", "n"),
    _part("oxygen", "Oxygen", (0, 48), 60, "氧|산소|oksigen|tlen", "o"),
    _part("chlorine", "Chlorine", (0, 1.5), 10, "氯|염소|klorin|chlor", "cl"),
    Property("granularity", "Granularity", "%", usual=(1, 100), possible=(0, 100), aliases="fines|粒度|입도"),
    _oxide("SiO2", 85, "silica|silicon dioxide|二氧化硅"),
    _oxide("Al2O3", 55, "alumina|aluminium oxide|aluminum oxide|三氧化二铝|氧化铝"),
    _oxide("Fe2O3", 80, "iron oxide|ferric oxide|三氧化二铁|氧化铁"),
    _oxide("CaO", 60, "lime|calcium oxide|氧化钙"),
    _oxide("MgO", 20, "magnesia|magnesium oxide|氧化镁"),
    _oxide("Na2O", 15, "sodium oxide|氧化钠"),
    _oxide("K2O", 40, "potassium oxide|氧化钾"),
    _oxide("SO3", 35, "sulfur trioxide|sulphur trioxide|三氧化硫"),
    _oxide("TiO2", 8, "titania|titanium dioxide|二氧化钛"),
    _oxide("P2O5", 20, "phosphorus pentoxide|五氧化二磷"),
    _oxide("Mn3O4", 5, "manganese oxide|四氧化三锰"),
    Property("ignition_point", "Ignition point", "degC", usual=(200, 650), possible=(100, 900), aliases=(
        "ignition|着火点|着火温度|燃点|착화점|착화온도|titik nyala|temperatura zapłonu")),
    _fusion("idt", "Initial deformation temperature", (
        "dt|it|initial deformation|deformation|变形温度|초기변형온도")),
    _fusion("st", "Softening temperature", (
        "softening|h w|spherical|sphere|软化温度|灰熔点|연화온도|temperatura mięknienia|ta")),
    _fusion("ht", "Hemispherical temperature", (
        "hemispherical|hemisphere|hdt|h 1/2 w|半球温度|반구온도|temperatura topnienia|tb")),
    _fusion("ft", "Fluid temperature", "fluid|flow|流动温度|유동온도|temperatura płynięcia|tc"),
    Property("hgi", "Hardgrove grindability", "", usual=(15, 125), possible=(5, 200), aliases=(
        "hardgrove|hardgrove index|grindability|hardgrove grindability index|coal fineness"
        "|可磨性|哈氏可磨性指数|분쇄도")),
]

# Columns that are not properties of a coal. For `coal`, an earlier alias is a better source of names.
_FIELDS = [
    _field("coal", "Coal", "", (
        "coal name|name|brand|pile|stockpile|fuel|product|ingredient|煤种|煤名|名称|탄종|탄명"
        "|batubara|nama|nama batubara|węgiel|nazwa|cargo|mine|kopalnia|tambang|supplier|供应商|pemasok|dostawca"
        "|sample|sample id|lot|coal id|id|source|parameter|parameters|property|item|项目|no|序号|编号|lp")),
    _field("group", "Group", "", "class|category|分组|类别|구분|그룹|kelompok|grupa"),
    _field("basis", "Basis", "", "reporting basis|基准|기준|stan"),
    _field("air_dried", "Air dried?", "", "ad basis|adb basis|air dried basis|is adb"),
    _field("currency", "Currency", "", "ccy|币种|통화|mata uang|waluta"),
    _field("atmosphere", "Atmosphere", "", "atm|aft atmosphere|fusion atmosphere|atmosfera|气氛|분위기"),
    _field("sintering", "Sintering temperature", "degC", "temperatura spiekania"),
    _field("date", "Date", "", (
        "day|datetime|timestamp|op date|delivery date|arrival|eta|start|shift start|日期|날짜|일자|일시|tanggal|data")),
    _field("time", "Time", "", "hour|op hour|时间|时刻|시간|waktu|jam|czas|godzina"),
    _field("blend", "Blend", "", "blend name|blend id|mix|配煤方案"),
    _field("share", "Share", "%", "shares|ratio|proportion|配比|比例|비율|porsi|udział"),
    _field("heat", "Heat", "GJ", "demand|heat demand|heat input|energy|generation|热量"),
    _field("load", "Load", "", "gload|gross load|output|power|负荷|부하|beban|obciążenie"),
    _field("status", "Status", "", "flag|state flag|valid|状态|상태"),
    _field("boiler", "Boiler", "", "unit id|机组|호기|kocioł"),
    _field("sox", "SOx", "ppm", "so2|sulfur dioxide|sulphur dioxide|二氧化硫|황산화물"),
    _field("nox", "NOx", "ppm", "nitrogen oxides|氮氧化物|질소산화물"),
]
# fmt: on

PROPERTIES = {entry.name: entry for entry in _COAL}
COLUMNS = {entry.name: entry for entry in _COAL + _FIELDS}
TEXT_FIELDS = (
    "coal", "group", "basis", "air_dried", "currency", "atmosphere", "date", "time", "blend", "status", "boiler",
    "lot", "vessel",
)  # fmt: skip
OXIDES = tuple(name for name, entry in PROPERTIES.items() if entry.mixing == "ash")
FUSION_TEMPERATURES = ("idt", "st", "ht", "ft")  # in rising order, and in a reducing atmosphere
CALORIFIC_VALUES = ("gcv", "ncv")
EMISSIONS = ("sox", "nox")
FLOWS = ("coal_flow", "ash_flow")
COSTS = ("cost_per_gj", "cost_per_t", "cost_per_mwh", "cost_per_tce")
LOAD = "load"  # the one input of a model that is no property of the coal
SO2_PER_SULFUR = 1.998

# Headers of a column that tells a coal's lots apart, beside the one that names the coal.
LOT_LABELS = {
    "lot": "lot|cargo|shipment|batch|parcel|consignment|rake|train|barge|批次|批号|로트|partia",
    "vessel": "vessel|ship|mv|船名|船舶|선명|선박|kapal|nama kapal|statek",
}
# Headers that say the basis themselves.
WITH_BASIS = {"gar": ("gcv", "ar"), "gad": ("gcv", "ad"), "nar": ("ncv", "ar"), "adb": ("gcv", "ad")}
# Headers that do not say whether they are gross or net.
GROSS_OR_NET = (
    "cv|calorific value|calorie|calories|heating value|specific energy"
    "|热值|发热量|발열량|열량|kalori|nilai kalor|kaloryczność"
)
# Headers that do not say which fusion temperature they are.
SOME_FUSION = "aft|ash fusion|ash fusibility|ash melting|titik leleh abu|회융점|회융온도|용융온도|용융점"
# Headers whose basis is as often dry ash-free as it is as received.
BASIS_UNSAID = ("挥发分", "挥发份")


def standard_unit(name: str) -> str:
    return COLUMNS[name].unit if name in COLUMNS else ""
