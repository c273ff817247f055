// The charts. Their colours come from the style sheet, so they follow dark mode.
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const LABELLED = 10;
const HEAT_ROWS = 20;

function plot(id, traces, { xaxis, yaxis, ...layout }) {
  const axis = { gridcolor: colour("line"), zeroline: false, automargin: true, fixedrange: true };
  return Plotly.react(
    byId(id),
    traces,
    {
      height: 260,
      margin: { l: 10, r: 10, t: 24, b: 10 },
      paper_bgcolor: colour("card"),
      plot_bgcolor: colour("card"),
      font: { color: colour("text"), family: "system-ui, sans-serif", size: 13 },
      hoverlabel: { bgcolor: colour("page"), font: { color: colour("text") } },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      showlegend: false,
      xaxis: { ...axis, ...xaxis },
      yaxis: { ...axis, ...yaxis },
      ...layout,
    },
    { displayModeBar: false, responsive: true },
  );
}

function instead(id, text) {
  byId(id).replaceChildren(element("p", { className: "hint" }, text));
}

async function onPick(drawn, pathAt) {
  const chart = await drawn;
  chart.removeAllListeners("plotly_click");
  chart.on("plotly_click", (event) => showDetail(pathAt(event.points[0])));
}

// Names are categories, so that 1.10 is never read as a number.
const releaseNames = (releases) => releases.map((release) => plain(release.release));
const RELEASE_AXIS = { type: "category", showgrid: false };

function trend(id, series) {
  const x = releaseNames(data.releases);
  const marks = data.releases.flatMap((release, at) => (release.scope_change ? [at - 0.5] : []));
  const traces = series.map(({ name, tint, value, format }) => ({
    x,
    y: data.releases.map(value),
    name,
    mode: "lines+markers",
    line: { color: colour(tint) },
    marker: { size: 7, symbol: data.releases.map((r) => (r.is_exact ? "circle" : "circle-open")) },
    text: data.releases.map((r) => (r.is_exact ? "" : " (not exact)")),
    hovertemplate: `%{x}: ${name} %{y:${format}}%{text}<extra></extra>`,
  }));
  const line = { color: colour("muted"), dash: "dot", width: 1.5 };
  const shapes = marks.map((at, number) => ({
    type: "line", x0: at, x1: at, yref: "paper", y0: 0, y1: 1, line,
    name: "scope change", showlegend: number === 0,
  }));
  traces.forEach((trace) => (trace.showlegend = traces.length > 1));
  return plot(id, traces, { xaxis: RELEASE_AXIS, yaxis: { rangemode: "tozero" }, shapes, showlegend: true });
}

function drawTrends() {
  if (data.releases.every((release) => release.build_cost == null)) {
    return ["cost-trend", "depth-trend"].map((id) => instead(id, "Unknown in every release."));
  }
  const cost = (release) => (release.cost_unit === unit ? release.build_cost : null);
  return Promise.all([
    trend("cost-trend", [{ name: unit, tint: "blue", value: cost, format: "," }]),
    trend("depth-trend", [
      { name: "deepest", tint: "hot", value: (release) => release.max_depth, format: "," },
      { name: "mean", tint: "blue", value: (release) => release.mean_depth, format: ".1f" },
    ]),
  ]);
}

const shortened = (name) => (name.length > 26 ? `${name.slice(0, 19)}…${name.slice(-6)}` : name);

// Labels stand in one column right of the plot, in the order of their points, so none overlap.
function hotspotLabels(top, highest) {
  const ordered = top.toSorted((a, b) => b.rebuild_cost - a.rebuild_cost || a.change_rate - b.change_rate);
  return ordered.map((header, row) => ({
    x: header.change_rate,
    y: header.rebuild_cost,
    axref: "x", ax: 1.08,
    ayref: "y", ay: highest * (1 - row / LABELLED),
    xanchor: "left",
    text: `${header.rank}. ${plain(shortened(fileName(header.path)))}`,
    font: { size: 12 },
    arrowhead: 0, arrowwidth: 0.7, arrowcolor: colour("muted"), standoff: 5,
  }));
}

function drawHotspots() {
  const scored = data.headers.filter((header) => header.score != null);
  if (!scored.length) return instead("hotspots", "No change rates yet: they need two comparable releases.");
  const top = scored.slice(0, LABELLED).filter((header) => header.score > 0);
  const highest = scored.reduce((most, header) => Math.max(most, header.rebuild_cost), 1);
  const points = (headers, marker) => ({
    x: headers.map((header) => header.change_rate),
    y: headers.map((header) => header.rebuild_cost),
    text: headers.map((header) => plain(header.path)),
    customdata: headers.map((header) => header.path),
    mode: "markers",
    marker,
    hovertemplate: `%{text}<br>change rate %{x:.0%}, rebuilds %{y:,} ${unit}<extra></extra>`,
  });
  const traces = [
    points(scored.slice(top.length), { color: colour("blue"), size: 7, opacity: 0.45 }),
    points(top, { color: colour("hot"), size: 11 }),
  ];
  const drawn = plot("hotspots", traces, {
    height: 480,
    xaxis: { title: { text: "change rate" }, tickformat: ".0%", tickvals: [0, 0.25, 0.5, 0.75, 1], range: [-0.04, 1.65] },
    yaxis: { title: { text: `${unit} rebuilt by a change` }, range: [-0.04 * highest, 1.05 * highest], showgrid: false },
    annotations: hotspotLabels(top, highest),
  });
  return onPick(drawn, (point) => point.customdata);
}

function drawHeat() {
  const top = data.headers.slice(0, HEAT_ROWS);
  if (recent.length < 2 || !top.length) return instead("heat", "This needs headers in two releases.");
  const histories = top.map(historyOf);
  const layer = (value, style) => ({
    type: "heatmap",
    x: releaseNames(recent),
    y: top.map((header) => plain(header.path)),
    z: histories.map((steps) => steps.map((step, at) => (step ? value(step, recent[at]) : null))),
    text: histories.map((steps) => steps.map((step) => (step ? describeStep(step) : ""))),
    xgap: 2, ygap: 2, hoverongaps: false,
    ...style,
  });
  const traces = [
    layer((step) => (step.changed === 0 ? 0 : null), {
      colorscale: [[0, colour("line")], [1, colour("line")]],
      showscale: false,
      hovertemplate: "%{y}<br>%{x}: unchanged<extra></extra>",
    }),
    layer((step, release) => (step.changed ? (release.cost_unit === unit && step.cost) || 0 : null), {
      colorscale: [[0, colour("warm")], [1, colour("hot")]],
      colorbar: { title: { text: `${unit} rebuilt` }, thickness: 12, outlinewidth: 0 },
      hovertemplate: `%{y}<br>%{x}: %{text}, rebuilding %{z:,} ${unit}<extra></extra>`,
    }),
  ];
  const drawn = plot("heat", traces, {
    height: 90 + 22 * top.length,
    xaxis: RELEASE_AXIS,
    yaxis: { type: "category", autorange: "reversed", showgrid: false, dtick: 1 },
  });
  return onPick(drawn, (point) => top[point.pointIndex[0]].path);
}

function drawDirectories() {
  const { names, includes, merged } = data.directories;
  if (names.length < 2) return instead("directories", "No known include leaves its directory.");
  const labels = names.map((name) => plain((name === "." ? "top folder" : name) + (merged.includes(name) ? " +" : "")));
  const between = includes.map((row, from) => row.map((n, to) => (n && from !== to ? n : null)));
  const trace = {
    type: "heatmap",
    x: labels,
    y: labels,
    z: between.map((row) => row.map((n) => (n ? Math.log(n) : null))),
    text: between.map((row) => row.map((n) => (n ? whole(n) : ""))),
    texttemplate: "%{text}",
    textfont: { size: 12, color: colour("text") },
    colorscale: [[0, colour("cool")], [1, colour("deep")]],
    showscale: false, xgap: 2, ygap: 2, hoverongaps: false,
    hovertemplate: "%{y} includes %{x}: %{text}<extra></extra>",
  };
  const axis = { type: "category", dtick: 1, tickson: "boundaries" };
  const end = names.length - 0.5;
  return plot("directories", [trace], {
    height: 190 + 26 * names.length,
    xaxis: { ...axis, tickangle: -35 },
    yaxis: { ...axis, autorange: "reversed" },
    shapes: [{ type: "line", x0: -0.5, y0: -0.5, x1: end, y1: end, line: { color: colour("muted"), width: 1 } }],
  });
}

const drawCharts = () => Promise.all([drawTrends(), drawHotspots(), drawHeat(), drawDirectories()]);
