// Tables that sort, and that show more rows on request.
import { fileLink } from "./address.js";
import { element, hint, scrolling } from "./dom.js";
import { bytes, includedName, whole } from "./format.js";

/**
 * @template Row
 * @param {string} title @param {(row: Row) => Figure} value @param {(value: Figure) => string} format
 * @returns {Column<Row>}
 */
export const figures = (title, value, format = whole) => ({
  title,
  cell: (row) => format(value(row)),
  sortBy: value,
  isNumber: true,
});

/**
 * @template Row
 * @param {string} title @param {(row: Row) => string} name @returns {Column<Row>}
 */
export const paths = (title, name) => ({ title, cell: (row) => fileLink(name(row)), sortBy: name });

/**
 * @template Row
 * @param {string} label @param {Row[]} rows @param {Column<Row>[]} columns
 * @param {{empty?: string, page?: number}} options @returns {HTMLElement}
 */
export function table(label, rows, columns, { empty = "None.", page = 10 } = {}) {
  if (!rows.length) return hint(empty);
  const body = element("tbody");
  const more = element("button", { type: "button", click: () => show(body.rows.length * 4) });
  let ordered = rows;

  /** @param {number} count */
  function show(count) {
    const cells = (/** @type {Row} */ row) =>
      columns.map((column) =>
        element("td", { class: column.isNumber && "number" }, column.cell(row)),
      );
    body.replaceChildren(...ordered.slice(0, count).map((row) => element("tr", {}, ...cells(row))));
    more.textContent = `Show more: ${whole(body.rows.length)} of ${whole(rows.length)}`;
    more.hidden = count >= rows.length;
  }

  /** @param {number} at */
  function sort(at) {
    const { sortBy = () => null, isNumber } = columns[at];
    const before = titles[at].getAttribute("aria-sort");
    const isDescending = before ? before === "ascending" : Boolean(isNumber);
    ordered = rows.toSorted((one, other) => {
      const [a, b] = [sortBy(one), sortBy(other)];
      if (a == null || b == null) return Number(a == null) - Number(b == null);
      return (Number(a > b) - Number(a < b)) * (isDescending ? -1 : 1);
    });
    for (const title of titles) title.removeAttribute("aria-sort");
    titles[at].setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    show(body.rows.length);
  }

  const titles = columns.map(({ title, sortBy, isNumber }, at) => {
    const content =
      sortBy && rows.length > 2
        ? element("button", { type: "button", click: () => sort(at) }, title)
        : title;
    return element("th", { scope: "col", class: isNumber && "number" }, content);
  });
  show(page);
  const made = element(
    "table",
    { "aria-label": label },
    element("thead", {}, element("tr", {}, ...titles)),
    body,
  );
  return element("div", {}, scrolling(label, made), more);
}

/** @param {string} label @param {NamedEdge[]} edges @param {Known<string>} costUnit @param {string} [empty] */
export function includeTable(label, edges, costUnit, empty) {
  /** @type {Column<NamedEdge>[]} */
  const columns = [
    paths("In", (edge) => edge.includer),
    figures("Line", (edge) => edge.line),
    paths("Include", includedName),
    figures("Units", (edge) => edge.units),
    figures("Bytes", (edge) => edge.added_bytes, bytes),
  ];
  /** @type {Column<NamedEdge>} */
  const cost = figures(`Cost (${costUnit})`, (edge) => (edge.is_external ? 0 : edge.added_cost));
  return table(
    label,
    edges,
    edges.some((edge) => !edge.is_external) ? [...columns, cost] : columns,
    { empty },
  );
}

/** The costliest first. @param {Release} release @param {Edge[]} edges @returns {NamedEdge[]} */
export function named(release, edges) {
  const priced = edges.toSorted(
    (a, b) =>
      (b.added_bytes ?? -1) - (a.added_bytes ?? -1) || (b.added_cost ?? -1) - (a.added_cost ?? -1),
  );
  return priced.map((edge) => {
    const external = release.externals[edge.included - release.files.length];
    const included = external ? external.name : release.names[edge.included];
    return {
      ...edge,
      includer: release.names[edge.includer],
      included,
      is_external: Boolean(external),
    };
  });
}
