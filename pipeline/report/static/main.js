// Unpacks Plotly and fills the page.
async function loadPlotly() {
  const packed = Uint8Array.from(atob(byId("plotly").textContent), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  document.head.append(element("script", { textContent: await new Response(stream).text() }));
}

const plotlyLoaded = loadPlotly();
showFigures();
showHotspotList();
showCuts();
showHeaders();
showEvidence();
byId("search").oninput = () => {
  view.rows = PAGE;
  showHeaders();
};
byId("more").onclick = () => {
  view.rows *= 4;
  showHeaders();
};
await plotlyLoaded;
await drawCharts();
matchMedia("(prefers-color-scheme: dark)").onchange = drawCharts;
document.body.dataset.ready = "true";
