// Tables of includes, with what each costs, and the release and the commit that brought it.
import { releaseLink } from "./address.js";
import { factsOf, index } from "./data.js";
import { element } from "./dom.js";
import { bytes, includedName } from "./format.js";
import { figures, paths, table } from "./table.js";

export const ABOUT_SAVINGS =
  "An include's bytes and cost are what the build saves without that one line. They are 0 where no" +
  " unit reaches the includer, where each unit gets the same code by another route, or where the" +
  " line brings no code. Cost counts only the project's own files.";

const NO_COMMIT = { commit: null, commit_subject: null, commit_url: null };

/** @param {Committed} made */
export function commitLink({ commit, commit_subject: subject, commit_url: url }) {
  if (!commit) return "unknown";
  const name = element("code", { title: commit }, commit.slice(0, 10));
  const link = url ? element("a", { href: url, rel: "noreferrer", target: "_blank" }, name) : name;
  return element("span", { class: "prose" }, link, ` ${subject}`);
}

/** @type {Column<NamedEdge>} */
const SINCE = {
  title: "Since",
  cell: ({ came }) =>
    element(
      "span",
      { class: "since" },
      releaseLink(came?.since ?? index.releases[0].release),
      !came?.is_real && " or before",
    ),
  sortBy: ({ came }) => factsOf.get(came?.since ?? "")?.ordinal ?? 0,
};

/**
 * `without` is the title of a column that would repeat one name.
 * @param {string} label @param {NamedEdge[]} edges @param {Known<string>} costUnit
 * @param {{empty?: string, without?: string}} options
 */
export function includeTable(label, edges, costUnit, { empty, without } = {}) {
  const hasHistory = index.releases.length > 1 && edges.some((edge) => "came" in edge);
  const isOld = (/** @type {NamedEdge} */ edge) => hasHistory && !edge.came;
  /** @type {(Column<NamedEdge> | false)[]} */
  const columns = [
    paths("In", (edge) => edge.includer),
    paths("Include", includedName),
    figures("Bytes", (edge) => edge.added_bytes, bytes),
    edges.some((edge) => !edge.is_external) &&
      figures(`Cost (${costUnit})`, (edge) => (edge.is_external ? 0 : edge.added_cost)),
    figures("Units", (edge) => edge.units),
    figures("Line", (edge) => edge.line),
    hasHistory && SINCE,
    edges.some((edge) => edge.commit) && {
      title: "Commit",
      cell: (edge) => !isOld(edge) && commitLink(edge),
    },
  ];
  const shown = columns.flatMap((column) => (column && column.title !== without ? [column] : []));
  return table(label, edges, shown, { empty });
}

/** The costliest comes first. @param {Release} release @param {Edge[]} edges @returns {NamedEdge[]} */
export function named(release, edges) {
  const priced = edges.toSorted(
    (a, b) =>
      (b.added_bytes ?? -1) - (a.added_bytes ?? -1) || (b.added_cost ?? -1) - (a.added_cost ?? -1),
  );
  return priced.map((edge) => {
    const external = release.externals[edge.included - release.files.length];
    const came = release.origins[edge.origin ?? -1];
    return {
      ...edge,
      ...(came ?? NO_COMMIT),
      came,
      includer: release.names[edge.includer],
      included: external ? external.name : release.names[edge.included],
      is_external: Boolean(external),
    };
  });
}
