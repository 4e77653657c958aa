// Plotly is large, so it is fetched when the first chart is drawn.
let plotlyLoaded;
window.loadPlotly = () =>
  (plotlyLoaded ??= new Promise((onload) =>
    document.head.append(Object.assign(document.createElement("script"), { src: "/plotly.js", onload })),
  ));

// Another page starts at its top.
window.showAddress = (query) => {
  const pageOf = (own) => new URLSearchParams(own).get("page");
  if (pageOf(query) !== pageOf(location.search)) scrollTo(0, 0);
  history.replaceState(null, "", `?${query}`);
};

window.adoptBlend = (shares) => emitEvent("adopt", shares);

// A page of its own in a hidden frame, so that nothing of the workbench is printed with it.
window.printPage = (html) => {
  document.getElementById("printed")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { id: "printed", srcdoc: html });
  frame.addEventListener("load", () => frame.contentWindow.print());
  document.body.append(frame);
};
