// The headers and externals that alone bring the most bytes.
import { element, fill, hint } from "./dom.js";
import { bounded, bytes, percent, whole } from "./format.js";
import { figures, paths, table } from "./table.js";

/** @param {Release} release */
export function showBytes({
  facts,
  files,
  externals,
  bytes_note: note,
  missing_weights: isPartial,
}) {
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
        "aria-label": bytes(value),
      });
    return table(
      label,
      ordered,
      [
        paths(label, (row) => row.name),
        figures("Alone brings", (row) => row.added_bytes, bytes),
        figures("Units", (row) => row.units, bounded(facts, whole)),
        {
          title: "Share",
          cell: (row) =>
            element(
              "span",
              { class: "share" },
              bar(row.added_bytes),
              !isPartial && percent((row.added_bytes ?? 0) / total),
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
