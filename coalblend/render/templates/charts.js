// <blend-chart> draws the figure in its data-chart, in a report and in the workbench alike.
// A chart's `picks` hold the blend and the figures of each point, by trace.
(() => {
  const PRINT_WIDTH = 680;
  const LISTED_BLENDS = 100;
  const format = (value, signed) =>
    value.toLocaleString("en", { maximumSignificantDigits: 5, signDisplay: signed ? "exceptZero" : "auto" });

  function addRow(table, tag, cells) {
    const row = table.insertRow();
    cells.forEach((text, at) => {
      const cell = row.appendChild(document.createElement(tag));
      cell.textContent = text;
      cell.className = at ? "number" : "";
    });
    return row;
  }

  class BlendChart extends HTMLElement {
    connectedCallback() {
      // A chart in a hidden tab has no width, and waits until it has one.
      this.observer = new ResizeObserver(() => this.offsetWidth && this.fit());
      this.observer.observe(this);
    }

    disconnectedCallback() {
      this.observer.disconnect();
      if (this.plot) Plotly.purge(this.plot);
    }

    async fit() {
      this.drawn ??= this.draw();
      await this.drawn;
      if (this.offsetWidth && this.offsetWidth !== this.plot.layout.width) this.resize(this.offsetWidth);
    }

    resize(width) {
      if (this.plot) Plotly.relayout(this.plot, { width });
    }

    async draw() {
      await window.loadPlotly?.();
      const { figure, picks } = JSON.parse(this.dataset.chart);
      this.picks = picks;
      this.table = this.parentElement.querySelector(".picked");
      this.plot = this.appendChild(document.createElement("div"));
      figure.layout.width = this.offsetWidth;
      await Plotly.newPlot(this.plot, figure);
      if (!picks) return;
      if (figure.data[0].type === "parcoords") {
        this.plot.on("plotly_restyle", () => this.listBrushed());
        this.listBrushed();
      } else {
        this.plot.on("plotly_click", ({ points: [point] }) => this.pick(point));
      }
    }

    pick(point) {
      const pick = this.picks[point.curveNumber]?.[point.pointIndex];
      if (!pick) return;
      if (window.adoptBlend) return window.adoptBlend(pick.shares);
      this.picked = [...(this.picked ?? []).slice(-1), { ...pick, x: point.x, y: point.y }];
      this.comparePicked();
      const annotations = this.picked.map(({ x, y }, at) => ({ x, y, text: "AB"[at], ax: 20, ay: -30 }));
      Plotly.relayout(this.plot, { annotations });
    }

    comparePicked() {
      const { table, picked } = this;
      const both = picked.length === 2;
      table.replaceChildren();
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

    listBrushed() {
      const axes = this.plot.data[0].dimensions;
      const isWithin = ({ constraintrange: ranges, values }, at) =>
        !ranges || (Array.isArray(ranges[0]) ? ranges : [ranges]).some(([low, high]) => low <= values[at] && values[at] <= high);
      const all = this.picks.flat();
      const kept = all.filter((_, at) => axes.every((axis) => isWithin(axis, at)));
      this.table.replaceChildren();
      const rest = kept.length > LISTED_BLENDS ? `; the first ${LISTED_BLENDS} are listed` : "";
      this.table.createCaption().textContent = `${format(kept.length)} of ${format(all.length)} blends${rest}`;
      addRow(this.table, "th", ["Blend", ...Object.keys(all[0].figures)]);
      for (const pick of kept.slice(0, LISTED_BLENDS)) {
        const name = this.picks.length > 1 ? `${pick.front}: ${pick.recipe}` : pick.recipe;
        const row = addRow(this.table, "td", [name, ...pick.texts]);
        if (!window.adoptBlend) continue;
        row.className = "adoptable";
        row.addEventListener("click", () => window.adoptBlend(pick.shares));
      }
    }
  }
  customElements.define("blend-chart", BlendChart);

  // Plotly draws at a fixed width, which has to follow the paper's.
  const charts = () => document.querySelectorAll("blend-chart");
  addEventListener("beforeprint", () => charts().forEach((own) => own.resize(PRINT_WIDTH * (own.closest(".half") ? 0.49 : 1))));
  addEventListener("afterprint", () => charts().forEach((own) => own.offsetWidth && own.fit()));
})();
