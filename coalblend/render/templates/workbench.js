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

// An unfolded form can push a new result, or the control that is at fault, out of sight.
const onceDrawn = (action) => setTimeout(action, 100);
window.showResult = (id) =>
  onceDrawn(() => {
    const result = getHtmlElement(id);
    if (result?.getBoundingClientRect().top > 0.6 * innerHeight) result.scrollIntoView();
  });
window.showFault = () =>
  onceDrawn(() => [...document.querySelectorAll(".at-fault")].find((own) => own.offsetParent)?.scrollIntoView({ block: "center" }));

window.adoptBlend = (shares) => emitEvent("adopt", shares);

// A page of its own in a hidden frame, so that nothing of the workbench is printed with it.
window.printPage = (html) => {
  document.getElementById("printed")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { id: "printed", srcdoc: html });
  frame.addEventListener("load", () => frame.contentWindow.print());
  document.body.append(frame);
};
