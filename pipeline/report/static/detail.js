// The dialog for one file: its history, its includers and its includes.
function showDetail(path) {
  const header = headerByPath.get(path);
  const earlier = header?.earlier_paths.length ? ` Earlier paths: ${header.earlier_paths.join(", ")}.` : "";
  byId("detail-path").textContent = path;
  byId("detail-reason").textContent = header
    ? `Rank ${header.rank}: ${header.reason}.${earlier}`
    : "A source file.";
  const file = data.paths.indexOf(path);
  showNeighbours("includers", "Included by", data.edges.filter((edge) => edge[1] === file), 0);
  showNeighbours("includes", "Includes", data.edges.filter((edge) => edge[0] === file), 1);
  byId("detail-history").hidden = !header;
  if (!byId("detail").open) byId("detail").showModal();
  if (header) plotlyLoaded.then(() => drawHistory(header));
}

function showNeighbours(id, title, edges, end) {
  byId(`${id}-title`).textContent = `${title} (${whole(edges.length)})`;
  const columns = [
    ["File", (edge) => fileLink(data.paths[edge[end]])],
    ["A cut saves", (edge) => edge[2], whole],
  ];
  table(id, columns, edges, newest.coverage === 1 ? "No project file." : "None is known.");
}

function drawHistory(header) {
  const steps = historyOf(header);
  const bars = (name, tint, changed) => ({
    type: "bar",
    name,
    x: releaseNames(recent),
    y: steps.map((step, at) => (step?.changed === changed && recent[at].cost_unit === unit ? step.cost : null)),
    hovertext: steps.map((step) => (step ? describeStep(step) : "")),
    marker: { color: colour(tint) },
    hovertemplate: `%{x}: %{hovertext}<br>a change rebuilds %{y:,} ${unit}<extra></extra>`,
  });
  const traces = [bars("changed", "hot", 1), bars("unchanged", "blue", 0), bars("nothing to compare", "muted", null)];
  plot("detail-history", traces, {
    barmode: "stack",
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    xaxis: RELEASE_AXIS,
    yaxis: { title: { text: `rebuild cost (${unit})` } },
  });
}
