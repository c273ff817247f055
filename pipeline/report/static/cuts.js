// Where the bytes go, and the includes to cut.
import { fileLink } from "./address.js";
import { element, fill, folded, hint } from "./dom.js";
import { bytes, counted, includedName, percent, shortName, whole } from "./format.js";
import { figures, paths, table } from "./table.js";

const FIRST_CUTS = 5;

/** @param {Release} release @param {Cut[]} cuts */
export function cutList({ facts }, cuts) {
  /** @param {Cut} cut */
  function item(cut) {
    const edits = cut.edits.map(({ path, action, text }) =>
      element(
        "li",
        {},
        fileLink(path),
        " ",
        element(
          "code",
          { class: action === "remove" ? "removed" : "added" },
          `${action === "remove" ? "−" : "+"} ${text}`,
        ),
      ),
    );
    const rest = cut.edit_count - edits.length;
    return element(
      "li",
      { value: cut.rank },
      element(
        "strong",
        {},
        `${bytes(cut.net_bytes)} (${percent(cut.net_bytes / (facts.build_bytes ?? 1))})`,
      ),
      " Cut ",
      fileLink(includedName(cut), shortName(includedName(cut))),
      " from ",
      fileLink(cut.includer),
      `, line ${cut.line}. `,
      cut.is_public && element("span", { class: "badge" }, "public header"),
      hint(cut.reason),
      folded(
        counted(cut.edit_count, "edit"),
        element("ul", {}, ...edits),
        hint(
          rest > 0 && `And ${whole(rest)} more. `,
          "For the patch: ",
          element("code", {}, `doxtrend cuts --patch DIR --rank ${cut.rank}`),
        ),
      ),
    );
  }
  return element("ol", { class: "cuts" }, ...cuts.map(item));
}

/** @param {Release} release */
export function showCuts(release) {
  const { cuts, cut_count: count, cuts_note: note } = release;
  const rest = cuts.slice(FIRST_CUTS);
  fill(
    "cuts",
    cuts.length ? cutList(release, cuts.slice(0, FIRST_CUTS)) : hint("No cut is known."),
    rest.length > 0 &&
      folded(
        `${whole(rest.length)} more cuts${count > cuts.length ? `, of ${whole(count)} in all` : ""}`,
        cutList(release, rest),
      ),
    note && hint(note),
  );
}

/** @param {Release} release */
export function showBytes({ facts, files, externals, bytes_note: note }) {
  const total = facts.build_bytes ?? 0;
  if (!total)
    return fill("bytes", hint(note ?? "Unknown: the documentation says nothing about includes."));
  /** @param {string} label @param {{name: string, units: Figure, added_bytes: Figure}[]} rows */
  function heaviest(label, rows) {
    const ordered = rows
      .filter((row) => row.added_bytes)
      .sort((a, b) => (b.added_bytes ?? 0) - (a.added_bytes ?? 0));
    const bar = (/** @type {Figure} */ value) =>
      element("meter", {
        value,
        max: ordered[0].added_bytes,
        "aria-label": percent((value ?? 0) / total),
      });
    return table(
      label,
      ordered,
      [
        paths(label, (row) => row.name),
        figures("Units", (row) => row.units),
        figures("Alone brings", (row) => row.added_bytes, bytes),
        {
          title: "Share",
          cell: (row) =>
            element(
              "span",
              { class: "share" },
              bar(row.added_bytes),
              percent((row.added_bytes ?? 0) / total),
            ),
        },
      ],
      { page: 8, empty: "None is known to add anything alone." },
    );
  }
  const headers = files
    .filter((file) => file.is_header)
    .map((file) => ({ ...file, name: file.path }));
  fill(
    "bytes",
    element(
      "div",
      { class: "pair" },
      heaviest("Header", headers),
      heaviest(
        "External",
        externals.map((one) => ({ ...one, name: `<${one.name}>` })),
      ),
    ),
    note && hint(note),
  );
}
