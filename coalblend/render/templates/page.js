const PRINT_WIDTH = 680;
const charts = JSON.parse(document.getElementById("charts").textContent);
const holders = [...document.querySelectorAll(".chart")];
const format = (value, sign) =>
  value.toLocaleString("en", { maximumSignificantDigits: 5, signDisplay: sign ? "exceptZero" : "auto" });

function addRow(table, tag, cells) {
  const row = table.insertRow();
  cells.forEach((text, at) => {
    const cell = row.appendChild(document.createElement(tag));
    cell.textContent = text;
    cell.className = at ? "number" : "";
  });
}

function showPicked(table, picked) {
  table.replaceChildren();
  table.hidden = false;
  const both = picked.length === 2;
  addRow(table, "th", ["", ...picked.map((pick, at) => `${"AB"[at]} (${pick.front})`), ...(both ? ["B − A"] : [])]);
  for (const [part, unit] of [["figures", ""], ["shares", " (%)"]]) {
    const maps = picked.map((pick) => new Map(Object.entries(pick[part])));
    for (const name of new Set(maps.flatMap((map) => [...map.keys()]))) {
      const values = maps.map((map) => map.get(name) ?? 0);
      const change = both ? [format(values[1] - values[0], true)] : [];
      addRow(table, "td", [name + unit, ...values.map((value) => format(value)), ...change]);
    }
  }
}

holders.forEach(async (holder, number) => {
  const { figure, picks } = charts[number];
  await Plotly.newPlot(holder, figure);
  if (!picks) return;
  let picked = [];
  holder.on("plotly_click", ({ points: [point] }) => {
    const pick = picks[point.curveNumber]?.[point.pointIndex];
    if (!pick) return;
    picked = [...picked.slice(-1), { ...pick, x: point.x, y: point.y }];
    showPicked(holder.parentElement.querySelector(".picked"), picked);
    Plotly.relayout(holder, { annotations: picked.map(({ x, y }, at) => ({ x, y, text: "AB"[at], ax: 20, ay: -30 })) });
  });
});

// Plotly draws at a fixed width, which has to follow the paper's.
function resize(printing) {
  for (const holder of holders) {
    const share = holder.parentElement.classList.contains("half") ? 0.49 : 1;
    Plotly.relayout(holder, printing ? { width: PRINT_WIDTH * share } : { width: null, autosize: true });
  }
}
addEventListener("beforeprint", () => resize(true));
addEventListener("afterprint", () => resize(false));
