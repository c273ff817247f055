// Tables that sort, and that show more rows on request.
import { fileLink } from "./address.js";
import { element, hint, scrolling } from "./dom.js";
import { whole } from "./format.js";

/**
 * The sort that the reader chose for each table, which outlasts a change of release.
 * @type {Map<string, {title: string, isDescending: boolean}>}
 */
const sorts = new Map();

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
export const paths = (title, name) => ({
  title,
  cell: (row) => fileLink(name(row)),
  sortBy: name,
  isName: true,
});

/**
 * @template Row
 * @param {string} title @param {(row: Row) => string} text @returns {Column<Row>}
 */
export const prose = (title, text) => ({
  title,
  cell: (row) => element("span", { class: "prose" }, text(row)),
});

/**
 * @template Row
 * @param {string} label @param {Row[]} rows @param {Column<Row>[]} columns
 * @param {{empty?: string, page?: number}} options @returns {HTMLElement}
 */
export function table(label, rows, columns, { empty = "None.", page = 10 } = {}) {
  if (!rows.length) return hint(empty);
  const body = element("tbody");
  const more = element("button", { type: "button", click: showMore });
  let ordered = rows;

  /** On a narrow screen, each cell shows its title. @param {Row} row */
  const cells = (row) =>
    columns.map(({ title, cell, isNumber, isName }) =>
      element(
        "td",
        { class: isNumber ? "number" : isName && "name", "data-title": title },
        cell(row),
      ),
    );

  /** @param {number} count */
  function show(count) {
    body.replaceChildren(...ordered.slice(0, count).map((row) => element("tr", {}, ...cells(row))));
    more.textContent = `Show more: ${whole(body.rows.length)} of ${whole(rows.length)}`;
    more.hidden = count >= rows.length;
  }

  /** The focus goes to the first new row, since the button moves far down or goes. */
  function showMore() {
    const shown = body.rows.length;
    show(shown * 4);
    body.rows[shown].tabIndex = -1;
    body.rows[shown].focus();
  }

  /** @param {number} at */
  function turn(at) {
    const before = titles[at].getAttribute("aria-sort");
    const isDescending = before ? before === "ascending" : Boolean(columns[at].isNumber);
    sorts.set(label, { title: columns[at].title, isDescending });
    sort(at, isDescending);
  }

  /** @param {number} at @param {boolean} isDescending */
  function sort(at, isDescending) {
    const { sortBy = () => null } = columns[at];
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
        ? element("button", { type: "button", click: () => turn(at) }, title)
        : title;
    return element("th", { scope: "col", class: isNumber && "number" }, content);
  });
  show(page);
  const chosen = sorts.get(label);
  const sorted = columns.findIndex(({ title }) => title === chosen?.title);
  if (chosen && sorted >= 0) sort(sorted, chosen.isDescending);
  const made = element(
    "table",
    { "aria-label": label },
    element("thead", {}, element("tr", {}, ...titles)),
    body,
  );
  return element("div", {}, scrolling(label, made), more);
}
