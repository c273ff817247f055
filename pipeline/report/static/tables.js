// The figures, lists and tables.
const PAGE = 25;
const CUTS = 12;

// A column is [title, value of a row, format]. With a format it is a number.
function table(id, columns, rows, empty = "None.") {
  if (!rows.length) return instead(id, empty);
  const side = (format) => ({ className: format ? "number" : "" });
  const cells = (row) =>
    columns.map(([, value, format]) => element("td", side(format), format ? format(value(row)) : value(row)));
  const titles = columns.map(([title, , format]) => element("th", side(format), title));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...cells(row))));
  byId(id).replaceChildren(element("table", {}, element("thead", {}, element("tr", {}, ...titles)), body));
}

function showFigures() {
  const before = data.releases.at(-2);
  const figure = (label, name, format, isJudged) => {
    const isComparable = before?.[name] != null && newest[name] != null
      && (name !== "build_cost" || before.cost_unit === unit);
    const change = isComparable ? newest[name] - before[name] : null;
    const amount = name === "build_cost" ? signedPercent(change / before?.[name]) : `${change > 0 ? "+" : ""}${whole(change)}`;
    const note = change == null ? "" : `${change ? amount : "same"} ${change ? "since" : "as"} ${before.release}`;
    const className = isJudged && change && !newest.scope_change ? (change > 0 ? "worse" : "better") : "";
    return element(
      "div", {},
      element("span", {}, label),
      element("strong", {}, format(newest[name])),
      element("span", { className }, note),
    );
  };
  byId("figures").append(
    figure(`Build cost in ${unit}`, "build_cost", compact, true),
    figure("Deepest chain", "max_depth", whole, true),
    figure("Include cycles", "cycles", whole, true),
    figure("Files", "files", whole),
    figure("Includes", "includes", whole),
  );
  const caveat = [data.caveat, newest.scope_change].filter(Boolean).join(" ");
  Object.assign(byId("caveat"), { textContent: caveat, hidden: !caveat });
  byId("scope-hint").hidden = !data.releases.some((release) => release.scope_change);
  document.querySelectorAll(".unit").forEach((span) => (span.textContent = unit));
}

function showHotspotList() {
  const item = (header) => {
    const trend = element("small", { className: header.trend ?? "" }, header.trend ?? "");
    return element("li", {}, fileLink(header.path), trend, element("span", {}, header.reason));
  };
  const top = data.headers.slice(0, LABELLED);
  const scored = top.filter((header) => header.score);
  byId("hotspot-list").append(...(scored.length ? scored : top).map(item));
}

function showCuts() {
  const columns = [
    ["In", ([includer]) => fileLink(data.paths[includer])],
    ["Cut the include of", ([, included]) => fileLink(data.paths[included])],
    [`Saves up to (${unit})`, (edge) => edge[2], whole],
    ["Of the build", (edge) => edge[2] / newest.build_cost, percent],
  ];
  const stem = (file) => data.paths[file].replace(/^.*\/|\.[^./]*$/gs, "");
  const isOwnHeader = ([includer, included]) => !headerByPath.has(data.paths[includer]) && stem(includer) === stem(included);
  table("cuts", columns, data.edges.filter((edge) => edge[2] && !isOwnHeader(edge)).slice(0, CUTS), "No saving is known.");
}

const HEADER_COLUMNS = [
  ["Rank", "rank", whole],
  ["Header", "path"],
  ["Score", "score", whole],
  ["Change rate", "change_rate", percent],
  ["Rebuild cost", "rebuild_cost", whole],
  ["Saved if empty", "added_cost", whole],
  ["Units", "units", whole],
  ["Lines", "lines", whole],
  ["Depth", "depth", whole],
];
const view = { by: "rank", direction: 1, rows: PAGE };

function sortHeaders(name) {
  const first = name === "rank" || name === "path" ? 1 : -1;
  Object.assign(view, { by: name, direction: view.by === name ? -view.direction : first });
  showHeaders();
  byId("headers").querySelector("[aria-sort] button").focus();
}

function showHeaders() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const found = data.headers.filter(({ path }) => words.every((word) => path.toLowerCase().includes(word)));
  found.sort(({ [view.by]: a }, { [view.by]: b }) =>
    a == null || b == null ? (a == null) - (b == null) : ((a > b) - (a < b)) * view.direction);
  const shown = found.slice(0, view.rows);
  const columns = HEADER_COLUMNS.map(([title, name, format]) => [
    element("button", { type: "button", onclick: () => sortHeaders(name) }, title),
    (header) => (format ? header[name] : fileLink(header.path)),
    format,
  ]);
  table("headers", columns, shown, "No header fits.");
  const sorted = HEADER_COLUMNS.findIndex(([, name]) => name === view.by);
  byId("headers").querySelectorAll("th")[sorted]
    ?.setAttribute("aria-sort", view.direction > 0 ? "ascending" : "descending");
  byId("headers").querySelectorAll("tbody tr")
    .forEach((row, at) => (row.onclick = () => showDetail(shown[at].path)));
  byId("matches").textContent = `${whole(shown.length)} of ${whole(found.length)}. Costs are in ${unit}.`;
  byId("more").hidden = shown.length === found.length;
}

function showEvidence() {
  const columns = [
    ["Release", (release) => release.release],
    ["Doxygen", (release) => release.doxygen_version ?? "unknown"],
    ["Evidence", (release) => release.evidence.join(", ")],
    ["Files", (release) => release.files, whole],
    ["Coverage", (release) => Math.floor(release.coverage * 1000) / 1000, percent],
    ["Exact", (release) => (release.is_exact ? "yes" : "no")],
    ["Costs in", (release) => release.cost_unit],
    ["Warnings", (release) => release.warnings, whole],
    ["Scope", (release) => (release.scope_change ? element("abbr", { title: release.scope_change }, "changed") : "")],
  ];
  table("evidence", columns, data.releases.toReversed());
  const findings = [
    ["Severity", (finding) => finding.severity],
    ["Code", (finding) => finding.code],
    ["Count", (finding) => finding.count, whole],
    ["For example", (finding) => finding.example],
  ];
  table("findings", findings, data.findings);
}
